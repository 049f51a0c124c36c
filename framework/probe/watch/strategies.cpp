#include "framework/probe/watch/strategies.h"

#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/simulate/call_faults.h"
#include "framework/probe/versions.h"

namespace streamcheck::probe {
namespace {

decltype(FreeAccessStrategy)* real_free;
decltype(heap_beginscan)* real_beginscan;
decltype(heap_rescan)* real_rescan;

bool failsafe_has_engaged(const Stream& stream) {
  return stream.consumer == Consumer::vacuum && VacuumFailsafeActive && !stream.failsafe_at_begin;
}

// The allocator would hand the same address to the next strategy, and a dangling pointer would
// then look right. So a strategy that an open stream may hold is left to its memory context, which
// also keeps the rest of the case well defined.
void free_strategy(BufferAccessStrategy strategy) {
  bool may_be_held = false;
  for (Stream* stream = first_open_stream(); stream != nullptr; stream = stream->next_open) {
    if (strategy != stream->given_strategy && strategy != current_strategy(*stream)) continue;
    stream->freed_strategies = allocated_for_us(
        stream->context, [&] { return lappend(stream->freed_strategies, strategy); });
    may_be_held = true;
  }
  if (!may_be_held) real_free(strategy);
}

TableScanDesc beginscan(Relation relation, Snapshot snapshot, int key_count, ScanKey keys,
                        ParallelTableScanDesc parallel, uint32 flags) {
  TableScanDesc scan = real_beginscan(relation, snapshot, key_count, keys, parallel, flags);
  auto* heap_scan = reinterpret_cast<HeapScanDesc>(scan);
  follow_scan(heap_scan->rs_read_stream, heap_scan);
  return scan;
}

void recreate_stream(HeapScanDesc scan, const Stream& old) {
  read_stream_end(old.real);
  MemoryContext previous = MemoryContextSwitchTo(old.context);
  scan->rs_read_stream =
      read_stream_begin_relation(old.flags, scan->rs_strategy, old.relation, old.fork, old.callback,
                                 old.callback_data, old.per_buffer_bytes);
  MemoryContextSwitchTo(previous);
}

void rescan(TableScanDesc scan, ScanKey keys, bool set_params, bool allow_strategy, bool allow_sync,
            bool allow_page_mode) {
  real_rescan(scan, keys, set_params, allow_strategy, allow_sync, allow_page_mode);
  auto* heap_scan = reinterpret_cast<HeapScanDesc>(scan);
  if (heap_scan->rs_read_stream == nullptr) return;
  if (mutant(recreate_stream_fix)) {
    recreate_stream(heap_scan, *find_stream(heap_scan->rs_read_stream));
  }
  follow_scan(heap_scan->rs_read_stream, heap_scan);
  if (Stream* stream = find_stream(heap_scan->rs_read_stream)) stream->rescanned = true;
}

void (*real_set)(ReadStream*, BufferAccessStrategy);
void (*real_clear)(ReadStream*);

void note_given(ReadStream* real, BufferAccessStrategy strategy) {
  if (Stream* stream = find_stream(real)) stream->given_strategy = strategy;
}

void set_strategy(ReadStream* real, BufferAccessStrategy strategy) {
  note_given(real, strategy);
  real_set(real, strategy);
}

void clear_strategy(ReadStream* real) {
  note_given(real, nullptr);
  real_clear(real);
}

const Installer strategies_installer([] {
  real_set = hook_if_present("read_stream_set_strategy", set_strategy);
  real_clear = hook_if_present("read_stream_clear_strategy", clear_strategy);
  real_free = HOOK(FreeAccessStrategy, free_strategy);
  real_beginscan = HOOK(heap_beginscan, beginscan);
  real_rescan = HOOK(heap_rescan, rescan);
});

}  // namespace

BufferAccessStrategy current_strategy(const Stream& stream) {
  if (stream.scan != nullptr) return stream.scan->rs_strategy;
  return failsafe_has_engaged(stream) ? nullptr : stream.given_strategy;
}

StrategyUse classify_strategy(const Stream& stream, BufferAccessStrategy used) {
  if (used != nullptr && list_member_ptr(stream.freed_strategies, used)) return StrategyUse::freed;
  if (used == current_strategy(stream)) return StrategyUse::current;
  return used == nullptr ? StrategyUse::missing : StrategyUse::stale;
}

void follow_scan(ReadStream* real, HeapScanDesc scan) {
  Stream* stream = real != nullptr ? find_stream(real) : nullptr;
  if (stream == nullptr) return;
  stream->scan = scan;
  const bool samples = (scan->rs_base.rs_flags & SO_TYPE_SAMPLESCAN) != 0;
  stream->consumer = samples ? Consumer::sample_scan : Consumer::heap_scan;
}

void describe_strategy(BufferAccessStrategy strategy, TraceRecord& record) {
  record.pin_limit = GetAccessStrategyPinLimit(strategy);
  record.ring_blocks = GetAccessStrategyBufferCount(strategy);
}

}  // namespace streamcheck::probe
