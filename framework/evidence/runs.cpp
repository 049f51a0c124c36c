#include "framework/evidence/runs.h"

#include <algorithm>

#include "framework/schema/address.h"

namespace streamcheck {

std::vector<const Run*> runs_of(const Outcome& outcome) {
  return std::vector{&outcome.clean} + tries_of(outcome);
}

std::vector<const Run*> tries_of(const Outcome& outcome) {
  std::vector<const Run*> runs;
  if (outcome.faulted) runs.push_back(&*outcome.faulted);
  for (const Run& run : outcome.further_failures) runs.push_back(&run);
  if (outcome.retry) runs.push_back(&*outcome.retry);
  return runs;
}

bool is_cut_short(const Outcome& outcome) {
  return outcome.faulted && outcome.faulted->error;
}

std::string why_no_actors(const Script& script, const Run& clean) {
  if (script.needs_sole_connection) return "it allows no other connection";
  return std::ranges::any_of(clean.relations, &RelationState::temporary)
             ? "no other backend can read a temporary relation"
             : "";
}

PointsRun points_run_by(const Execution& execution) {
  PointsRun points;
  for (const Outcome* side : {&execution.legacy, &execution.streamified}) {
    for (const Run* run : runs_of(*side)) {
      if (run != &side->clean || !execution.reuses_clean_runs) points += run->points_run;
    }
  }
  return points;
}

bool backends_met(const Run& run) {
  return std::ranges::any_of(run.trace, [](const TraceRecord& record) {
    return record.mark == Mark::meet && record.count != record.actor;
  });
}

bool was_disturbed(const Run& run) {
  return run.had_a_writer || has_mark(run, Mark::event);
}

std::vector<Result> results_of(const Run& run) {
  return run.error || run.may_be_half_done ? run.steps : run.steps + run.observations;
}

bool is_inconclusive(const Run& run) {
  const auto lacked_buffers = [](const Result& result) {
    return result.error && is_out_of_buffers(*result.error);
  };
  const auto lost_to_the_others = [&](const std::optional<SqlError>& error) {
    return error && (is_out_of_buffers(*error) || (is_scheduled(run) && is_deadlock(*error)));
  };
  return run.crash_or_hang || run.event_failed || run.went_on_after_damage ||
         lost_to_the_others(run.error) ||
         std::ranges::any_of(run.actors, lost_to_the_others, &ActorRun::error) ||
         std::ranges::any_of(run.observations, lacked_buffers);
}

std::vector<StreamTrace> streams_of(const Run& run) {
  std::map<std::uint32_t, std::size_t> position_by_id;
  std::vector<StreamTrace> streams;
  for (const TraceRecord& record : run.trace) {
    if (record.stream == 0) continue;
    const auto [position, is_new] = position_by_id.emplace(record.stream, streams.size());
    if (is_new) streams.emplace_back();
    streams[position->second].push_back(record);
  }
  return streams;
}

bool is_visit(const TraceRecord& record) {
  return record.mark == Mark::hand_over || record.mark == Mark::visit;
}

std::set<Number> visited_blocks(const Run& run, std::optional<std::size_t> step, int fork) {
  std::set<Number> blocks;
  for (const TraceRecord& record : run.trace) {
    if (is_visit(record) && record.relation == 0 && record.fork == fork && record.actor == 0 &&
        record.statement == step.value_or(record.statement))
      blocks.insert(record.block);
  }
  return blocks;
}

bool has_mark(const Run& run, Mark mark) {
  return std::ranges::count(run.trace, mark, &TraceRecord::mark) > 0;
}

bool has_mark_on_path(const Run& run, Mark mark, const Case& tested) {
  return std::ranges::any_of(run.trace, [&](const TraceRecord& record) {
    return record.mark == mark &&
           (tested.sql.empty() ? record.relation == 0 : record.relation >= 0);
  });
}

bool reached_path(const Execution& execution) {
  const Run& run = execution.streamified.clean;
  return has_mark_on_path(run, Mark::hand_over, execution.tested) ||
         (execution.sides.legacy_by == LegacyBy::baseline &&
          has_mark_on_path(run, Mark::visit, execution.tested));
}

bool legacy_gets_past_the_faults(const Execution& execution) {
  const Outcome& legacy = execution.legacy;
  if (legacy.faulted) return completed(*legacy.faulted);
  const auto is_met = [&](const Entry& fault) {
    return may_fail_a_read(fault) &&
           std::ranges::any_of(legacy.clean.reads, [&](const faults::Read& read) {
             return covers(read, fault, execution.relations);
           });
  };
  return completed(legacy.clean) && std::ranges::none_of(execution.tested.faults, is_met);
}

bool corrupted_a_map(const Run& run) {
  return std::ranges::any_of(run.reads, [](const faults::Read& read) {
    return read.fork != faults::Fork::main &&
           (read.fired_kinds & bit_of(faults::Kind::corrupt)) != 0;
  });
}

std::set<std::string> names_of_kinds(faults::KindSet kinds) {
  std::set<std::string> names;
  for (std::size_t kind = 0; kind < faults::kinds.size(); ++kind) {
    if ((kinds & bit_of(static_cast<faults::Kind>(kind))) != 0)
      names.insert(faults::kinds.at(kind).name);
  }
  return names;
}

const std::vector<std::string>& kinds_of_reads() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const faults::KindRow& kind : faults::kinds) {
      if (kind.site == faults::Site::read) all.emplace_back(kind.name);
    }
    return all;
  }();
  return names;
}

faults::KindSet fired_kinds(const Run& run) {
  faults::KindSet kinds = 0;
  for (const faults::Read& read : run.reads) kinds |= read.fired_kinds;
  for (const FailedCall& call : run.failed_calls) kinds |= bit_of(call.kind);
  return kinds;
}

faults::KindSet kinds_with_a_call(const Run& run) {
  faults::KindSet kinds = 0;
  for (std::size_t kind = 0; kind < faults::kinds.size(); ++kind) {
    if (std::ranges::count(run.calls, faults::kinds.at(kind).site, &faults::CallsAtPlace::site) > 0)
      kinds |= bit_of(static_cast<faults::Kind>(kind));
  }
  return kinds;
}

}  // namespace streamcheck
