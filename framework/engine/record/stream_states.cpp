#include "framework/engine/record/stream_states.h"
#include "framework/evidence/runs.h"

namespace streamcheck {
namespace {

void note(StreamStates& states, StreamState state, bool reached) {
  if (reached) states.set(static_cast<std::size_t>(state));
}

// The queue itself is private, so this is the longest that the settings allow.
Number longest_queue(const Case& tested, const TraceRecord& begin, const Run& run) {
  const auto setting = [&](const char* name) { return tested.settings.number_or(name, 16); };
  const Number ios =
      std::max(setting("effective_io_concurrency"), setting("maintenance_io_concurrency"));
  const Number pool =
      begin.temporary ? run.local_pool.buffers : std::max(1, run.shared_pool.allowance);
  return 1 + std::min({(ios + 1) * setting("io_combine_limit"),
                       Number{std::max(1, begin.pin_limit)}, pool});
}

void note_stream(StreamStates& states, const StreamTrace& stream, Number queue_blocks) {
  bool in_fast_path = false;
  Number handed = 0;
  for (const TraceRecord& record : stream) {
    if (record.mark == Mark::read) {
      note(states, StreamState::fast_path_entered, record.single);
      note(states, StreamState::fast_path_left, in_fast_path && !record.single);
      note(states, StreamState::split_read, record.count < record.requested);
      note(states, StreamState::forwarded_pins, record.pins_taken > record.count);
      note(states, StreamState::several_ios, record.ios > 1);
      note(states, StreamState::pin_limit_reached, record.pins >= record.pin_limit);
      note(states, StreamState::allowance_used_up,
           record.allowance >= 0 && record.pins_taken >= record.allowance);
      note(states, StreamState::local_allowance_used_up,
           record.temporary && record.allowance >= 0 && record.pins_taken >= record.allowance);
      in_fast_path = record.single;
    }
    note(states, StreamState::queue_wrapped,
         record.mark == Mark::hand_over && ++handed > queue_blocks);
    note(states, StreamState::reset_with_io, record.mark == Mark::reset && record.ios_before > 0);
    note(states, StreamState::end_with_io, record.mark == Mark::end && record.ios_before > 0);
  }
}

bool retried_a_short_read(const Run& run) {
  std::set<std::pair<int, std::uint32_t>> cuts;
  for (const faults::Read& read : run.reads) {
    if (cuts.contains({read.relation, read.first_block})) return true;
    if ((read.fired_kinds & bit_of(faults::Kind::short_read)) != 0)
      cuts.emplace(read.relation, read.delivered_end_block);
  }
  return false;
}

}  // namespace

StreamStates stream_states_of(const Execution& execution) {
  StreamStates states;
  for (const Run* run : runs_of(execution.streamified)) {
    if (execution.reuses_clean_runs && run == &execution.streamified.clean) continue;
    note(states, StreamState::out_of_io_handles, run->effects.ran_out_of_io_handles);
    note(states, StreamState::worker_queue_full, run->effects.found_the_worker_queue_full);
    note(states, StreamState::out_of_descriptors,
         std::ranges::any_of(run->failed_calls, [](const FailedCall& call) {
           return call.kind == faults::Kind::open_fails &&
                  std::string_view(call.sqlstate) == "53000";
         }));
    for (const StreamTrace& stream : streams_of(*run)) {
      if (stream.front().simulated || stream.front().relation == faults::no_relation) continue;
      note_stream(states, stream, longest_queue(execution.tested, stream.front(), *run));
    }
  }
  if (const auto& faulted = execution.streamified.faulted) {
    note(states, StreamState::retry_after_short_read, retried_a_short_read(*faulted));
    note(states, StreamState::error_in_look_ahead,
         faulted->error && fired_kinds(*faulted) != 0 && faulted->failed_calls.empty() &&
             legacy_gets_past_the_faults(execution));
  }
  return states;
}

}  // namespace streamcheck
