// A sample scan on a stream. The stream is kept in the scan, whose rescan resets it and whose end
// ends it.
#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/watch/strategies.h"

extern "C" {
#include "access/syncscan.h"
#include "access/tsmapi.h"
#include "nodes/execnodes.h"
}

namespace streamcheck::probe::sample_scan {
namespace {

// A patch would keep this in the scan.
struct Progress {
  SampleScanState* node;
  int64 blocks_due;
  bool callback_ended;
};

Progress& progress_of(HeapScanDesc scan) {
  return *static_cast<Progress*>(find_stream(scan->rs_read_stream)->callback_data);
}

// For a method that looks at every block. A synchronized scan starts anywhere and wraps around.
BlockNumber next_block_in_turn(HeapScanDesc scan) {
  const BlockNumber previous =
      mutant("sample-scan-follows-the-consumer") ? scan->rs_cblock : scan->rs_prefetch_block;
  if (previous == InvalidBlockNumber) return scan->rs_prefetch_block = scan->rs_startblock;

  const BlockNumber block = scan->rs_prefetch_block = (previous + 1) % scan->rs_nblocks;
  if ((scan->rs_base.rs_flags & SO_ALLOW_SYNC) != 0) ss_report_location(scan->rs_base.rs_rd, block);
  return block == scan->rs_startblock ? InvalidBlockNumber : block;
}

// SYSTEM_ROWS stops once the scan has returned enough rows, which look-ahead learns late. The
// blocks named meanwhile cost reads, but the method takes no row from them.
BlockNumber next_sampled_block(ReadStream* /*stream*/, void* state, void* /*per_buffer*/) {
  Progress& progress = *static_cast<Progress*>(state);
  SampleScanState* node = progress.node;
  auto* scan = reinterpret_cast<HeapScanDesc>(node->ss.ss_currentScanDesc);
  const auto choose = node->tsmroutine->NextSampleBlock;
  const BlockNumber block =
      choose != nullptr ? choose(node, scan->rs_nblocks) : next_block_in_turn(scan);
  progress.callback_ended = block == InvalidBlockNumber;
  if (!progress.callback_ended) ++progress.blocks_due;
  return block;
}

// New parameters may have given the scan another strategy, or freed its last. A stream keeps the
// one that it began with, so each rescan gets a new stream.
void begin_stream(HeapScanDesc scan, SampleScanState* node) {
  const bool is_rescan = scan->rs_read_stream != nullptr;
  void* progress = is_rescan ? &progress_of(scan)
                             : MemoryContextAlloc(GetMemoryChunkContext(scan), sizeof(Progress));
  *static_cast<Progress*>(progress) = {node, 0, false};
  if (is_rescan) {
    if (mutant("sample-scan-stale-strategy")) return;
    read_stream_end(scan->rs_read_stream);
  }
  // No batching: a sampling method's code may wait for anything.
  const int flags =
      node->tsmroutine->NextSampleBlock != nullptr ? READ_STREAM_DEFAULT : READ_STREAM_SEQUENTIAL;
  MemoryContext previous = MemoryContextSwitchTo(GetMemoryChunkContext(scan));
  scan->rs_read_stream = read_stream_begin_relation(flags, scan->rs_strategy, scan->rs_base.rs_rd,
                                                    MAIN_FORKNUM, next_sampled_block, progress, 0);
  MemoryContextSwitchTo(previous);
  follow_scan(scan->rs_read_stream, scan);
}

decltype(TableAmRoutine::scan_sample_next_block) real_next_block;

bool next_block(TableScanDesc table_scan, SampleScanState* node) {
  if (!bundled("sample-scan")) return real_next_block(table_scan, node);

  auto* scan = reinterpret_cast<HeapScanDesc>(table_scan);
  if (scan->rs_nblocks == 0) return false;
  if (!scan->rs_inited) begin_stream(scan, node);
  if (BufferIsValid(scan->rs_cbuf)) ReleaseBuffer(scan->rs_cbuf);
  scan->rs_cbuf = InvalidBuffer;

  CHECK_FOR_INTERRUPTS();
  scan->rs_cbuf = read_stream_next_buffer(scan->rs_read_stream, nullptr);
  scan->rs_inited = BufferIsValid(scan->rs_cbuf);
  Progress& progress = progress_of(scan);
  if (scan->rs_inited) {
    --progress.blocks_due;
  } else if (progress.blocks_due > 0 || !progress.callback_ended) {
    elog(ERROR, "the read stream ended before the sample did");
  }
  scan->rs_cblock = scan->rs_inited ? BufferGetBlockNumber(scan->rs_cbuf) : InvalidBlockNumber;
  if (scan->rs_inited && (table_scan->rs_flags & SO_ALLOW_PAGEMODE) != 0)
    heap_prepare_pagescan(table_scan);
  return scan->rs_inited;
}

const Installer installer([] {
  real_next_block = HOOK(GetHeapamTableAmRoutine()->scan_sample_next_block, next_block);
});

}  // namespace
}  // namespace streamcheck::probe::sample_scan
