#include "framework/engine/runner.h"

#include "framework/model/names.h"
#include "framework/model/schema.h"

namespace streamcheck {
namespace {

// Otherwise the faulted run would only repeat the clean one.
bool can_disrupt(const Job& job, const Run& clean) {
  const auto is_read = [&](const Entry& fault) {
    return std::ranges::any_of(
        clean.reads, [&](const faults::Read& read) { return covers(read, fault, job.target); });
  };
  const auto disrupts = [kinds = events_of(job.target)](const Entry& event) {
    return is_disruptive(*find_named(kinds, event.kind));
  };
  return std::ranges::any_of(job.tested.faults, is_read) ||
         std::ranges::any_of(job.tested.events, disrupts);
}

Outcome run_side(Rig& rig, const Job& job) {
  Outcome outcome{run_pass(rig, job, Pass::clean)};
  if (is_void(outcome.clean) || !can_disrupt(job, outcome.clean)) return outcome;
  const Run& faulted = outcome.faulted.emplace(run_pass(rig, job, Pass::faulted));
  if (faulted.error && !is_void(faulted) && faulted.pins_left == 0) {
    outcome.retry = run_pass(rig, job, Pass::retry);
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

Runner::Runner(const Servers& servers) : tested_(servers.tested) {
  if (servers.baseline != nullptr) baseline_.emplace(*servers.baseline);
}

Case Runner::for_legacy(Case tested) {
  if (std::ranges::count(legacy_rig().server().io_methods(), tested.io_method) == 0)
    tested.io_method = "sync";
  return tested;
}

Trial Runner::run_once(const Case& tested, const Target& target, const Sides& sides) {
  Trial trial{tested, target.relations, target.script(tested), sides};
  trial.legacy =
      run_side(legacy_rig(), {for_legacy(tested), target, trial.script, legacy_side(sides)});
  trial.streamified = run_side(
      tested_, {tested, target, trial.script, streamified_side(sides, tested), before_step});
  return trial;
}

std::optional<Trial> Runner::run(const Case& tested, const Target& target, const Sides& sides) {
  try {
    Trial trial = run_once(tested, target, sides);
    if (!needs_repeat(trial.legacy) && !needs_repeat(trial.streamified)) return trial;
    return run_once(tested, target, sides);
  } catch (const UnfitCase&) {
    return std::nullopt;
  }
}

}  // namespace streamcheck
