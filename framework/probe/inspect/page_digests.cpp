// One hash per page of every fork, after masking what two equal runs may still differ in.

#include "framework/probe/driver_link.h"
#include "framework/probe/rows.h"
#include "framework/probe/watch/direct_reads.h"
#include "framework/probe/watch/watched_relations.h"

extern "C" {
#include "access/brin_xlog.h"
#include "access/bufmask.h"
#include "access/generic_xlog.h"
#include "access/ginxlog.h"
#include "access/gist.h"
#include "access/gistxlog.h"
#include "access/hash_xlog.h"
#include "access/heapam_xlog.h"
#include "access/nbtree.h"
#include "access/nbtxlog.h"
#include "access/spgist_private.h"
#include "access/spgxlog.h"
#include "catalog/pg_am_d.h"
#include "common/hashfn.h"
#include "storage/fsm_internals.h"
#include "utils/array.h"
}

namespace streamcheck::probe {
namespace {

// Each side builds its own fixture, so ids are compared as distances from its first transaction.
TransactionId relative_to(TransactionId first, TransactionId id) {
  return TransactionIdIsNormal(id) ? id - first + FirstNormalTransactionId : id;
}

template <typename Item, typename Visit>
void for_each_item(Page page, Visit visit) {
  for (OffsetNumber offset = FirstOffsetNumber; offset <= PageGetMaxOffsetNumber(page); ++offset) {
    ItemId item = PageGetItemId(page, offset);
    if (ItemIdIsNormal(item)) visit(reinterpret_cast<Item>(PageGetItem(page, item)), item->lp_len);
  }
}

void mask_heap(Page page, BlockNumber block, TransactionId first, bool is_toast) {
  const bool all_visible = PageIsAllVisible(page);
  heap_mask(page, block);
  // Replay may lose this flag, but a vacuum must not.
  if (all_visible) PageSetAllVisible(page);

  for_each_item<HeapTupleHeader>(page, [&](HeapTupleHeader tuple, unsigned length) {
    HeapTupleFields& ids = tuple->t_choice.t_heap;
    ids.t_xmin = relative_to(first, ids.t_xmin);
    ids.t_xmax = (tuple->t_infomask & HEAP_XMAX_IS_MULTI) != 0 ? 0 : relative_to(first, ids.t_xmax);
    // TOAST pointers and chunks hold object ids.
    if (is_toast || (tuple->t_infomask & HEAP_HASEXTERNAL) != 0) {
      std::memset(reinterpret_cast<char*>(tuple) + tuple->t_hoff, 0, length - tuple->t_hoff);
    }
  });
}

// B-tree and GiST stamp a deleted page with the next transaction id.
void mask_deletion_id(Page page) {
  std::memset(PageGetContents(page), 0, sizeof(FullTransactionId));
}

void mask_main_fork(Relation relation, Page page, BlockNumber block, TransactionId first) {
  switch (relation->rd_rel->relam) {
    case HEAP_TABLE_AM_OID:
      return mask_heap(page, block, first, relation->rd_rel->relkind == RELKIND_TOASTVALUE);
    case BTREE_AM_OID:
      if (P_ISDELETED(BTPageGetOpaque(page))) mask_deletion_id(page);
      return btree_mask(page, block);
    case GIST_AM_OID:
      if (GistPageIsDeleted(page)) mask_deletion_id(page);
      return gist_mask(page, block);
    case SPGIST_AM_OID:
      if (!SpGistPageIsMeta(page)) {
        for_each_item<SpGistDeadTuple>(page, [](SpGistDeadTuple tuple, unsigned /*length*/) {
          if (tuple->tupstate != SPGIST_LIVE) tuple->xid = InvalidTransactionId;
        });
      }
      return spg_mask(page, block);
    case HASH_AM_OID:
      return hash_mask(page, block);
    case GIN_AM_OID:
      return gin_mask(page, block);
    case BRIN_AM_OID:
      return brin_mask(page, block);
    default:
      return generic_mask(page, block);
  }
}

const char* words_of(const PGAlignedBlock& page) {
  StringInfoData text;
  initStringInfo(&text);
  for (std::size_t index = 0; index < page_words; ++index) {
    uint32 word = 0;
    std::memcpy(&word, page.data + index * sizeof word, sizeof word);
    word == 0 ? appendStringInfoString(&text, "0 ") : appendStringInfo(&text, "%08x ", word);
  }
  return text.data;
}

const char* digest(Relation relation, ForkNumber fork, BlockNumber block, TransactionId first,
                   bool in_full) {
  PGAlignedBlock copy;
  const Buffer buffer = read_unobserved(relation, fork, block, nullptr);
  LockBuffer(buffer, BUFFER_LOCK_SHARE);
  std::memcpy(copy.data, BufferGetPage(buffer), BLCKSZ);
  UnlockReleaseBuffer(buffer);

  Page page = copy.data;
  // Reading a new page of a map initialises it without dirtying it, so eviction may undo that.
  if (PageIsNew(page) && (fork == FSM_FORKNUM || fork == VISIBILITYMAP_FORKNUM))
    PageInit(page, BLCKSZ, 0);
  if (PageIsNew(page)) return "new";
  mask_page_lsn_and_checksum(page);
  if (fork == MAIN_FORKNUM) mask_main_fork(relation, page, block, first);
  // A hint for the next search, which is changed without marking the page dirty.
  if (fork == FSM_FORKNUM) reinterpret_cast<FSMPage>(PageGetContents(page))->fp_next_slot = 0;
  if (in_full) return words_of(copy);
  return psprintf("%llx", static_cast<unsigned long long>(hash_bytes_extended(
                              reinterpret_cast<unsigned char*>(page), BLCKSZ, 0)));
}

}  // namespace
}  // namespace streamcheck::probe

// The arguments are the fixture's first transaction id, whether to give each page in place of its
// hash, and null or the pages that are wanted, sorted and each as place_of_page() gives it.
SQL_FUNCTION(streamcheck_page_digests) {
  using namespace streamcheck::probe;
  const auto first = static_cast<TransactionId>(PG_GETARG_INT64(0));
  ArrayType* wanted = PG_ARGISNULL(2) ? nullptr : PG_GETARG_ARRAYTYPE_P(2);
  const auto is_wanted = [&](int64 place) {
    if (wanted == nullptr) return true;
    const auto* places = reinterpret_cast<const int64*>(ARR_DATA_PTR(wanted));
    return std::binary_search(places, places + ARR_DIMS(wanted)[0], place);
  };
  const Rows rows(fcinfo);
  for_each_watched(control->relation_count, [&](int index, Relation relation) {
    for (const ForkNumber fork : {MAIN_FORKNUM, FSM_FORKNUM, VISIBILITYMAP_FORKNUM, INIT_FORKNUM}) {
      if (!smgrexists(RelationGetSmgr(relation), fork)) continue;
      const BlockNumber blocks = RelationGetNumberOfBlocksInFork(relation, fork);
      for (BlockNumber block = 0; block < blocks; ++block) {
        if (!is_wanted(streamcheck::place_of_page(index, fork, block))) continue;
        rows.add_text(psprintf("block %u of %s (%s)\t%s", block,
                               control->relations[index].name.data(), forkNames[fork],
                               digest(relation, fork, block, first, PG_GETARG_BOOL(1))));
      }
    }
  });
  return 0;
}
