#include "framework/engine/record/tally.h"

#include "framework/engine/record/measures.h"
#include "framework/engine/record/stream_states.h"
#include "framework/evidence/runs.h"

namespace streamcheck {
namespace {

std::vector<const Run*> new_runs_of(const Execution& execution) {
  std::vector<const Run*> runs = runs_of(execution.streamified);
  if (execution.reuses_clean_runs) std::erase(runs, &execution.streamified.clean);
  return runs;
}

void count_what_the_case_reached(const Execution& execution, TargetTally& tally) {
  const Run& clean = execution.streamified.clean;
  tally.reached = reached_path(execution) ? 1 : 0;
  tally.streamed = has_mark_on_path(clean, Mark::hand_over, execution.tested) ? 1 : 0;
  // A run that failed may not have come as far as its first block.
  tally.baseline_streams =
      execution.sides.legacy_by == LegacyBy::baseline && completed(clean) &&
      has_mark_on_path(execution.legacy.clean, Mark::hand_over, execution.tested);
  for (const std::string& state : clean.states) tally.states[state] = 1;
  for (const Run* run : runs_of(execution.streamified)) {
    for (const TraceRecord& record : run->trace) {
      if (record.mark == Mark::event)
        tally.events[execution.tested.events.at(record.count).kind] = 1;
    }
  }
}

void count_meetings(const Execution& execution, const SourcedCase& sourced, TargetTally& tally) {
  if (execution.script.needs_sole_connection)
    tally.why_no_meeting = why_no_actors(execution.script, execution.streamified.clean);
  const std::optional<Run>& run = execution.streamified.faulted;
  if (!run || !is_scheduled(*run)) return;
  ++tally.scheduled_runs;
  for (const std::string& state : run->states) {
    if (std::ranges::count(execution.streamified.clean.states, state) == 0) tally.states[state] = 1;
  }
  if (sourced.counts_as_concurrent && backends_met(*run))
    tally.meetings[execution.tested.io_method] = 1;
  for (std::size_t index = 0; index < run->actors.size(); ++index) {
    const std::string& kind = execution.tested.actors.at(index).kind;
    if (run->actors[index].has_begun) ++tally.actors[kind];
    if (kind == "reader" && run->actors[index].was_locked_out)
      tally.why_no_meeting = "its lock keeps other readers out";
  }
}

}  // namespace

void count_verdicts(const Judgement& judgement, TargetTally& tally) {
  std::set<std::string> excuses;
  for (const auto& [property, verdict] : judgement.verdicts) {
    VerdictCounts& counts = tally.judged[property];
    if (verdict.status == Verdict::not_applicable) {
      ++counts.not_applicable;
      ++counts.reasons[verdict.reason];
    } else {
      ++(verdict.status == Verdict::held ? counts.held : counts.violated);
      for (const std::string& reason : verdict.unchecked) ++counts.unchecked[reason];
    }
    for (const std::string& observation : verdict.noise) tally.noise[observation] = 1;
    excuses.insert(verdict.excused.begin(), verdict.excused.end());
  }
  for (const std::string& excuse : excuses) ++tally.excused[excuse];
}

void count_faults(const faults::Read& read, Counts& fired) {
  for (const std::string& kind : names_of_kinds(read.fired_kinds)) ++fired[kind];
}

Number new_runs_in(const Execution& execution) {
  return std::ssize(new_runs_of(execution));
}

Number new_runs_with_a_line_in(const Execution& execution) {
  return std::ranges::count_if(new_runs_of(execution),
                               [](const Run* run) { return ran_a_changed_line(*run); });
}

PatchRuns patch_runs_of(const Execution& execution) {
  PatchRuns runs;
  for (const Run* run : new_runs_of(execution)) {
    if (!ran_a_changed_line(*run)) continue;
    runs += {1,
             fired_kinds(*run) != 0 ? 1 : 0,
             backends_met(*run) ? 1 : 0,
             {execution.tested.io_method},
             names_of_kinds(fired_kinds(*run))};
  }
  return runs;
}

TargetTally tally_case(const JudgedCase& judged, const SourcedCase& sourced) {
  const bool counts_as_a_case = sourced.counts_as_a_case;
  TargetTally tally{
      .cases = counts_as_a_case ? 1 : 0, .seconds = judged.seconds, .phases = judged.phases};
  count_verdicts(judged.judgement, tally);
  if (!judged.execution) return tally;
  const Execution& execution = *judged.execution;
  if (!sourced.reuses_clean_runs) tally.profile = profile_of(execution);
  if (counts_as_a_case) count_what_the_case_reached(execution, tally);

  const std::string& method = execution.tested.io_method;
  Counts& fired = tally.faults_fired[method];
  // A run that ran out of buffers is not judged on its faults. One that crashed is.
  for (const Run* run : tries_of(execution.streamified)) {
    if (fired_kinds(*run) == 0 || (is_inconclusive(*run) && !run->crash_or_hang)) continue;
    ++tally.faulted_runs;
    for (const faults::Read& read : run->reads) count_faults(read, fired);
    for (const FailedCall& call : run->failed_calls) ++fired[row_of(call.kind).name];
  }
  tally.due_faults = names_of_kinds(kinds_with_a_call(execution.streamified.clean));
  // Its writes are of pages that the set-up has left dirty, which a second run does not find.
  if (execution.script.effect == Effect::none) tally.due_faults.erase("write-fails");
  count_meetings(execution, sourced, tally);
  const StreamStates states = stream_states_of(execution);
  for (std::size_t state = 0; state < states.size(); ++state) {
    if (states[state]) tally.stream_states[method][stream_state_names[state]] = 1;
  }
  return tally;
}

}  // namespace streamcheck
