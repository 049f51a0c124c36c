// What happened in a run, as the engine and the properties ask it.
#pragma once

#include "framework/evidence/server_message.h"
#include "framework/model/outcomes/outcome.h"

namespace streamcheck {

std::vector<const Run*> runs_of(const Outcome& outcome);
// All but the clean one.
std::vector<const Run*> tries_of(const Outcome& outcome);

// By a fault or an event of its case.
bool is_cut_short(const Outcome& outcome);

PointsRun points_run_by(const Execution& execution);

inline bool ran_a_changed_line(const Run& run) {
  return !run.reads_before_changed_lines.empty();
}

// A read that is retried for ever adds nothing to the trace.
inline std::size_t records_in(const Run& run) {
  return std::max(run.trace.size(), run.reads.size());
}

// A built-in target's results do not, although its set-up may draw some.
inline bool may_follow_random_numbers(const Execution& execution) {
  return !execution.tested.sql.empty() && execution.streamified.clean.effects.drew_random_numbers;
}

inline bool is_scheduled(const Run& run) {
  return !run.actors.empty();
}

// Why no other backend can take part in this case, or nothing if one can.
std::string why_no_actors(const Script& script, const Run& clean);

// Did one backend meet a read that another had in flight?
bool backends_met(const Run& run);

// Did an event happen, or a writer run?
bool was_disturbed(const Run& run);

// In the order of the script's steps and observations, as far as the run came.
std::vector<Result> results_of(const Run& run);

// Such a run says nothing about results. pin-limit and no-crash judge it.
bool is_inconclusive(const Run& run);

// Did it get through all steps and observations?
inline bool completed(const Run& run) {
  return !run.error && !is_inconclusive(run);
}

std::vector<StreamTrace> streams_of(const Run& run);

bool is_visit(const TraceRecord& record);
// By the operation, of the first relation, in all steps or in one.
std::set<Number> visited_blocks(const Run& run, std::optional<std::size_t> step = {}, int fork = 0);
bool has_mark(const Run& run, Mark mark);
faults::KindSet fired_kinds(const Run& run);
// Those whose site the run has called, reads aside.
faults::KindSet kinds_with_a_call(const Run& run);
std::set<std::string> names_of_kinds(faults::KindSet kinds);
const std::vector<std::string>& kinds_of_reads();

// On the relation that the path reads: a built-in target's first, or any that a user's names.
bool has_mark_on_path(const Run& run, Mark mark, const Case& tested);
// Did a stream hand over a block of that relation or, against a baseline, a loop visit one?
bool reached_path(const Execution& execution);

// As its faulted run shows. Without one: if it never reads a block whose fault made a read fail.
bool legacy_gets_past_the_faults(const Execution& execution);

// The server zeroes such a page by design, so the maps are no longer what they were.
bool corrupted_a_map(const Run& run);

}  // namespace streamcheck
