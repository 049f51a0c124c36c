#include "framework/engine/execute/executor.h"

#include "framework/model/cases/address.h"
#include "framework/model/cases/schema.h"

namespace streamcheck {
namespace {

// Otherwise the faulted run would only repeat the clean one.
bool can_disrupt(const RunInput& input, const Run& clean) {
  const auto is_read = [&](const Entry& fault) {
    return std::ranges::any_of(
        clean.reads, [&](const faults::Read& read) { return covers(read, fault, input.target); });
  };
  const auto disrupts = [kinds = events_of(input.target)](const Entry& event) {
    return is_disruptive(*find_named(kinds, event.kind));
  };
  return std::ranges::any_of(input.tested.faults, is_read) ||
         std::ranges::any_of(input.tested.events, disrupts);
}

Outcome run_side(ReusedCluster& reused, const RunInput& input) {
  Outcome outcome{execute_run(reused, input, RunKind::clean)};
  if (is_inconclusive(outcome.clean) || !can_disrupt(input, outcome.clean)) return outcome;
  const Run& faulted = outcome.faulted.emplace(execute_run(reused, input, RunKind::faulted));
  if (faulted.error && !is_inconclusive(faulted) && faulted.pins_left == 0) {
    outcome.retry = execute_run(reused, input, RunKind::retry);
  }
  return outcome;
}

bool needs_repeat(const Outcome& outcome) {
  return std::ranges::any_of(runs_of(outcome),
                             [](const Run* run) { return run->loss && run->loss->needs_repeat; });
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

Execution Executor::execute_once(const Case& tested, const Target& target, const Sides& sides,
                                 const RunOptions& options) {
  Execution execution{tested, target.relations, target.script(tested), sides};
  const RunOptions legacy_options{baseline_ ? default_hang_timeout : options.hang_timeout};
  execution.legacy = run_side(legacy_cluster(), {for_legacy(tested), target, execution.script,
                                                 legacy_side(sides), legacy_options});
  execution.streamified = run_side(
      tested_, {tested, target, execution.script, streamified_side(sides, tested), options});
  return execution;
}

std::optional<Execution> Executor::execute(const Case& tested, const Target& target,
                                           const Sides& sides, const RunOptions& options) {
  try {
    Execution execution = execute_once(tested, target, sides, options);
    if (!needs_repeat(execution.legacy) && !needs_repeat(execution.streamified)) return execution;
    return execute_once(tested, target, sides, options);
  } catch (const UnfitCase&) {
    return std::nullopt;
  }
}

}  // namespace streamcheck
