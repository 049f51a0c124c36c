// hashbulkdelete() on a stream of primary bucket pages. hashbucketcleanup() still follows each
// overflow chain itself, as the next link is only known once a page has been read.
#include "framework/probe/bundled/block_range.h"
#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/versions.h"

extern "C" {
#include "access/hash.h"
#include "access/hash_xlog.h"
#include "access/xloginsert.h"
}

namespace streamcheck::probe::hash_vacuum {
namespace {

struct BucketScan {
  Relation index;
  Buffer metapage_buffer;
  // A copy, since any invalidation frees the relation's cached one, as opening a stream may cause.
  HashMetaPageData metapage;
  Bucket next_to_read;  // the callback's position, ahead of the loop's
  ReadStream* stream;
};

BlockNumber next_bucket_page(ReadStream* /*stream*/, void* state, void* /*per_buffer*/) {
  BucketScan& scan = *static_cast<BucketScan*>(state);
  if (scan.next_to_read > scan.metapage.hashm_maxbucket) return InvalidBlockNumber;
  const Bucket bucket = scan.next_to_read++;
  return BUCKET_TO_BLKNO(&scan.metapage, bucket);
}

// The callback may have ended on the old bucket count, and only a reset makes it go on.
void follow_splits(BucketScan& scan, Bucket next_bucket) {
  scan.metapage = *_hash_getcachedmetap(scan.index, &scan.metapage_buffer, true);
  if (mutant("hash-vacuum-no-reset-after-split")) return;
  scan.next_to_read = next_bucket;
  read_stream_reset(scan.stream);
}

struct Cleanup {
  BufferAccessStrategy strategy;
  IndexBulkDeleteCallback is_dead;
  void* dead_rows;
  double removed;
  double kept;
};

void clean_bucket(BucketScan& scan, Bucket bucket, Cleanup& cleanup) {
  const BlockNumber block = BUCKET_TO_BLKNO(&scan.metapage, bucket);
  const Buffer buffer = next_buffer_or_error(scan.stream, scan.index, block);
  LockBufferForCleanup(buffer);
  _hash_checkpage(scan.index, buffer, LH_BUCKET_PAGE);

  const HashPageOpaqueData* page = HashPageGetOpaque(BufferGetPage(buffer));
  const bool was_split = H_NEEDS_SPLIT_CLEANUP(page) && !H_BUCKET_BEING_SPLIT(page);
  // A primary page's back link holds the highest bucket at the time of its last split.
  if (was_split && page->hasho_prevblkno > scan.metapage.hashm_maxbucket)
    follow_splits(scan, bucket + 1);

  hashbucketcleanup(scan.index, bucket, buffer, block, cleanup.strategy,
                    scan.metapage.hashm_maxbucket, scan.metapage.hashm_highmask,
                    scan.metapage.hashm_lowmask, &cleanup.removed, &cleanup.kept, was_split,
                    cleanup.is_dead, cleanup.dead_rows);
  ReleaseBuffer(buffer);
}

// Returns with the metapage locked, which shows that no bucket has been added since.
HashMetaPage clean_all_buckets(BucketScan& scan, Cleanup& cleanup) {
  for (Bucket bucket = 0;;) {
    for (; bucket <= scan.metapage.hashm_maxbucket; ++bucket) clean_bucket(scan, bucket, cleanup);

    if (!BufferIsValid(scan.metapage_buffer)) {
      scan.metapage_buffer = _hash_getbuf(scan.index, HASH_METAPAGE, HASH_NOLOCK, LH_META_PAGE);
    }
    LockBuffer(scan.metapage_buffer, BUFFER_LOCK_EXCLUSIVE);
    HashMetaPage current = HashPageGetMeta(BufferGetPage(scan.metapage_buffer));
    if (current->hashm_maxbucket < bucket || mutant("hash-vacuum-ignores-new-buckets"))
      return current;
    LockBuffer(scan.metapage_buffer, BUFFER_LOCK_UNLOCK);
    follow_splits(scan, bucket);
  }
}

void store_entry_count(const BucketScan& scan, HashMetaPage metapage, double entries) {
  START_CRIT_SECTION();
  metapage->hashm_ntuples = entries;
  MarkBufferDirty(scan.metapage_buffer);
  if (RelationNeedsWAL(scan.index)) {
    xl_hash_update_meta_page record{entries};
    XLogBeginInsert();
    XLogRegisterData(reinterpret_cast<char*>(&record), SizeOfHashUpdateMetaPage);
    XLogRegisterBuffer(0, scan.metapage_buffer, REGBUF_STANDARD);
    PageSetLSN(BufferGetPage(scan.metapage_buffer),
               XLogInsert(RM_HASH_ID, XLOG_HASH_UPDATE_META_PAGE));
  }
  END_CRIT_SECTION();
}

decltype(hashbulkdelete)* real_bulk_delete;

IndexBulkDeleteResult* bulk_delete(IndexVacuumInfo* vacuum, IndexBulkDeleteResult* result,
                                   IndexBulkDeleteCallback is_dead, void* dead_rows) {
  if (!bundled("hash-vacuum")) return real_bulk_delete(vacuum, result, is_dead, dead_rows);

  BucketScan scan{};
  scan.index = vacuum->index;
  scan.metapage = *_hash_getcachedmetap(scan.index, &scan.metapage_buffer, false);
  const Bucket last_bucket_before = scan.metapage.hashm_maxbucket;
  const double entries_before = scan.metapage.hashm_ntuples;
  scan.stream = read_stream_begin_relation(READ_STREAM_MAINTENANCE | READ_STREAM_USE_BATCHING,
                                           vacuum->strategy, scan.index, MAIN_FORKNUM,
                                           next_bucket_page, &scan, 0);

  Cleanup cleanup{vacuum->strategy, is_dead, dead_rows, 0, 0};
  HashMetaPage metapage = clean_all_buckets(scan, cleanup);
  // Our count is exact only if nothing was inserted or moved behind the scan.
  const bool undisturbed =
      metapage->hashm_maxbucket == last_bucket_before && metapage->hashm_ntuples == entries_before;
  const double entries =
      undisturbed ? cleanup.kept : std::max(0.0, metapage->hashm_ntuples - cleanup.removed);
  store_entry_count(scan, metapage, entries);
  UnlockReleaseBuffer(scan.metapage_buffer);
  end_exhausted_stream(scan.stream, scan.index);

  if (result == nullptr) result = palloc0_object(IndexBulkDeleteResult);
  result->estimated_count = false;
  result->num_index_tuples = entries;
  result->tuples_removed += cleanup.removed;
  return result;
}

const Installer installer([] { real_bulk_delete = HOOK(hashbulkdelete, bulk_delete); });

}  // namespace
}  // namespace streamcheck::probe::hash_vacuum
