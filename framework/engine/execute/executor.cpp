#include "framework/engine/execute/executor.h"

#include "framework/model/cases/address.h"
#include "framework/model/cases/schema.h"

namespace streamcheck {
namespace {

// Otherwise the faulted run would only repeat the clean one.
bool can_disrupt(const RunInput& input, const Run& clean) {
  const auto is_read = [&](const Entry& fault) {
    return std::ranges::any_of(clean.reads, [&](const faults::Read& read) {
      return covers(read, fault, input.target.relations);
    });
  };
  const auto disrupts = [kinds = events_of(input.target)](const Entry& event) {
    return is_disruptive(*find_named(kinds, event.kind));
  };
  return std::ranges::any_of(input.tested.faults, is_read) ||
         std::ranges::any_of(input.tested.events, disrupts);
}

void add_faulted_runs(ReusedCluster& reused, const RunInput& input, Outcome& outcome) {
  outcome.retry.reset();
  const Run& faulted = outcome.faulted.emplace(execute_run(reused, input, RunKind::faulted));
  if (faulted.error && !is_inconclusive(faulted) && faulted.pins_left == 0)
    outcome.retry = execute_run(reused, input, RunKind::retry);
}

void complete_side(ReusedCluster& reused, RunInput input, Outcome& outcome, bool has_clean_run) {
  if (!has_clean_run) outcome.clean = execute_clean_run(reused, input);
  if (is_inconclusive(outcome.clean) || !can_disrupt(input, outcome.clean)) return;
  if (completed(outcome.clean)) input.earlier_run = &outcome.clean;
  add_faulted_runs(reused, input, outcome);
  const auto needs_repeat = [](const Run* run) { return run->loss && run->loss->needs_repeat; };
  if (std::ranges::any_of(runs_of(outcome), needs_repeat)) add_faulted_runs(reused, input, outcome);
}

}  // namespace

Side legacy_side(const Sides& sides) {
  return {sides.legacy_by == LegacyBy::reference ? Reader::reference : Reader::real};
}

Side streamified_side(const Sides& sides, const Case& tested) {
  return {tested.eager ? Reader::eager : Reader::real,
          sides.streamified_by == StreamifiedBy::bundled, tested.mutant};
}

Executor::Executor(const Servers& servers) : tested_(servers.tested) {
  if (servers.baseline != nullptr) baseline_.emplace(*servers.baseline);
}

Case Executor::for_legacy(Case tested) {
  if (std::ranges::count(legacy_cluster().server().io_methods(), tested.io_method) == 0)
    tested.io_method = "sync";
  return tested;
}

void Executor::run_legacy(Execution& execution, const Target& target, const RunOptions& options) {
  complete_side(legacy_cluster(),
                {for_legacy(execution.tested),
                 target,
                 execution.script,
                 legacy_side(execution.sides),
                 {options.statement_limit}},
                execution.legacy, execution.reuses_clean_runs);
}

void Executor::run_streamified(Execution& execution, const Target& target,
                               const RunOptions& options) {
  const Run& legacy = execution.legacy.clean;
  complete_side(tested_,
                {execution.tested, target, execution.script,
                 streamified_side(execution.sides, execution.tested), options,
                 legacy.loss ? nullptr : &legacy},
                execution.streamified, execution.reuses_clean_runs);
}

std::optional<Execution> Executor::execute(const Case& tested, const Target& target,
                                           const Sides& sides, const RunOptions& options) {
  Execution execution{tested, target.relations, target.script(tested), sides};
  try {
    run_legacy(execution, target, options);
    run_streamified(execution, target, options);
  } catch (const UnfitCase&) {
    return std::nullopt;
  }
  return execution;
}

std::optional<Execution> Executor::execute_with_faults(const Case& tested, const Target& target,
                                                       const Execution& earlier, bool faults_legacy,
                                                       const RunOptions& options) {
  Execution execution{.tested = tested,
                      .relations = target.relations,
                      .script = target.script(tested),
                      .sides = earlier.sides,
                      .legacy = {earlier.legacy.clean},
                      .streamified = {earlier.streamified.clean},
                      .reuses_clean_runs = true};
  try {
    if (faults_legacy || has_baseline()) run_legacy(execution, target, options);
    run_streamified(execution, target, options);
  } catch (const UnfitCase&) {
    return std::nullopt;
  }
  return execution;
}

PhaseSeconds Executor::take_phases() {
  PhaseSeconds phases = std::exchange(tested_.phases, {});
  for (const auto& [phase, seconds] : std::exchange(legacy_cluster().phases, {}))
    phases[phase] += seconds;
  return phases;
}

}  // namespace streamcheck
