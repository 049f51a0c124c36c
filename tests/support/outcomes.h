// Outcomes written out by hand, for the properties to judge:
//
//   Execution execution = plain_execution();
//   EXPECT_EQ(verdict_of("same-result", execution), "held");
//   execution.streamified.clean.steps[0].rows = {"2", "1"};
//   EXPECT_EQ(verdict_of("same-result", execution), "violated: scan");
#pragma once

#include <gmock/gmock.h>

#include "framework/evidence/runs.h"

namespace streamcheck {

inline constexpr std::uint32_t file_of_t = 16'384;

// The one step `scan` gives the rows 1 and 2 on both sides, and `t` has 10 blocks.
Execution plain_execution();

// Of one stream on `t`. The list's order is that of the trace.
TraceRecord mark_of(Mark mark, std::uint32_t block = no_block);
TraceRecord ask(std::uint32_t block);
TraceRecord callback_end();
TraceRecord hand_over(std::uint32_t block, int pins = 0);
TraceRecord stream_read(std::uint32_t block, int ring_blocks = 0);
// Of no stream.
TraceRecord direct_visit(std::uint32_t block, int ring_blocks = 0);
TraceRecord event_at(std::uint32_t block);

template <typename Change>
TraceRecord with(TraceRecord record, Change change) {
  change(record);
  return record;
}

faults::Read disk_read(std::uint32_t first_block, std::uint32_t end_block);

// Adds a fault on this block to the case, and gives the side's faulted run: like its clean one,
// with a read of that block alone on which the fault fired.
Run& add_fault(Execution& execution, Outcome& side, const std::string& kind, std::uint32_t block,
               bool mid_block = false);

// Adds an actor and a switch to the case, and gives that actor's part of the side's faulted run,
// in which it has had its turn. Its one step `blocks` must give no row, and gives none.
ActorRun& add_actor(Execution& execution, Outcome& side, const std::string& kind, Role role);
TraceRecord turn(int from, int to, TurnCause cause);

// Ends the run's last step with this error.
void fail_with(Run& run, const std::string& sqlstate, const std::string& message);
void run_out_of_buffers(Run& run);
void crash(Run& run);

// "held", "not applicable: REASON", or "violated: " and the details, then "; excused: " and each
// difference.
std::string verdict_of(const std::string& property, const Execution& execution);
// For a plain execution whose streamified side has this trace.
std::string verdict_of(const std::string& property, const StreamTrace& trace);

inline auto is_not_applicable(const std::string& reason) {
  return testing::ContainsRegex("^not applicable: [^;]*" + reason);
}

inline auto is_excused(const std::string& difference) {
  return testing::ContainsRegex("^(held|not applicable).*; excused: .*" + difference);
}

}  // namespace streamcheck
