// log_newpage_range() on a stream. The batch for one WAL record holds pins of its own, on top of
// those that the stream holds.
#include "framework/probe/bundled/block_range.h"
#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/versions.h"

extern "C" {
#include "access/xloginsert.h"
#include "catalog/pg_control.h"
}

namespace streamcheck::probe::log_newpage_range_streamified {
namespace {

// Pinned and locked.
struct Batch {
  std::array<Buffer, XLR_MAX_BLOCK_ID> buffers;
  int count;
};

void release(Batch& batch) {
  while (batch.count > 0) UnlockReleaseBuffer(batch.buffers[--batch.count]);
}

void log_and_release(Batch& batch, bool standard_pages) {
  if (batch.count == 0) return;
  XLogBeginInsert();
  START_CRIT_SECTION();
  for (int index = 0; index < batch.count; ++index) {
    MarkBufferDirty(batch.buffers[index]);
    XLogRegisterBuffer(index, batch.buffers[index],
                       REGBUF_FORCE_IMAGE | (standard_pages ? REGBUF_STANDARD : 0));
  }
  const XLogRecPtr position = XLogInsert(RM_XLOG_ID, XLOG_FPI);
  for (int index = 0; index < batch.count; ++index)
    PageSetLSN(BufferGetPage(batch.buffers[index]), position);
  END_CRIT_SECTION();
  release(batch);
}

decltype(log_newpage_range)* real_log_range;

void log_range(Relation relation, ForkNumber fork, BlockNumber first, BlockNumber end,
               bool standard_pages) {
  if (!bundled("log-newpage-range"))
    return real_log_range(relation, fork, first, end, standard_pages);

  XLogEnsureRecordSpace(XLR_MAX_BLOCK_ID - 1, 0);
  BlockRange range{first, end};
  ReadStream* stream = read_stream_begin_relation(
      READ_STREAM_MAINTENANCE | READ_STREAM_FULL | READ_STREAM_USE_BATCHING, nullptr, relation,
      fork, next_block_in_range, &range, 0);
  Batch batch{};
  int new_pages_in_a_row = 0;
  // The block count ends the loop, and not the stream: a page that is missed here is lost in a
  // crash.
  for (BlockNumber block = first; block < end; ++block) {
    CHECK_FOR_INTERRUPTS();
    const Buffer buffer = mutant("log-newpage-range-accepts-early-end")
                              ? read_stream_next_buffer(stream, nullptr)
                              : next_buffer_or_error(stream, relation, block);
    if (!BufferIsValid(buffer)) break;

    LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
    // Giving it an LSN would make it an invalid page.
    if (PageIsNew(BufferGetPage(buffer))) {
      UnlockReleaseBuffer(buffer);
      if (mutant("log-newpage-range-stops-at-empty-batch") &&
          ++new_pages_in_a_row == XLR_MAX_BLOCK_ID)
        break;
      continue;
    }
    batch.buffers[batch.count++] = buffer;
    if (batch.count == XLR_MAX_BLOCK_ID) log_and_release(batch, standard_pages);
  }
  if (mutant("log-newpage-range-drops-last-batch")) release(batch);
  log_and_release(batch, standard_pages);
  read_stream_end(stream);
}

const Installer installer([] { real_log_range = HOOK(log_newpage_range, log_range); });

}  // namespace
}  // namespace streamcheck::probe::log_newpage_range_streamified
