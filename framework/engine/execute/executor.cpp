#include "framework/engine/execute/executor.h"

#include "framework/evidence/runs.h"
#include "framework/schema/actors.h"
#include "framework/schema/address.h"
#include "framework/schema/schema.h"

namespace streamcheck {
namespace {

// Otherwise the faulted run would only repeat the clean one.
bool can_disrupt(const RunInput& input, const Run& clean) {
  const auto may_strike = [&](const Entry& fault) {
    return !is_of_a_read(fault) || std::ranges::any_of(clean.reads, [&](const faults::Read& read) {
      return covers(read, fault, input.target.relations);
    });
  };
  return input.follows_schedule || std::ranges::any_of(input.tested.faults, may_strike) ||
         as_in_the_clean_run(input.tested.events, input.target) != input.tested.events;
}

bool can_be_tried_again(const Run& run) {
  return run.error && !is_inconclusive(run) && run.pins_left == 0 && !run.had_a_writer;
}

void add_faulted_runs(ReusedCluster& reused, RunInput input, Outcome& outcome, bool retries) {
  outcome.further_failures.clear();
  outcome.retry.reset();
  const Run* last = &outcome.faulted.emplace(execute_run(reused, input, RunKind::faulted));
  input.failed_run = last;
  while (retries && !outcome.retry && can_be_tried_again(*last)) {
    ++input.try_number;
    Run run = execute_run(reused, input, RunKind::retry);
    last = run.error && fired_kinds(run) != 0
               ? &outcome.further_failures.emplace_back(std::move(run))
               : &outcome.retry.emplace(std::move(run));
  }
}

void complete_side(ReusedCluster& reused, RunInput input, Outcome& outcome, bool retries = true) {
  input.follows_schedule = !input.tested.schedule.empty() && !input.tested.actors.empty() &&
                           why_no_actors(input.script, outcome.clean).empty();
  if (is_inconclusive(outcome.clean) || !can_disrupt(input, outcome.clean)) return;
  if (completed(outcome.clean)) input.earlier_run = &outcome.clean;
  add_faulted_runs(reused, input, outcome, retries);
  const auto needs_repeat = [](const Run* run) {
    return run->crash_or_hang && run->crash_or_hang->needs_repeat;
  };
  if (std::ranges::any_of(runs_of(outcome), needs_repeat))
    add_faulted_runs(reused, input, outcome, retries);
}

// A faulted run is otherwise compared with its own clean run. One that fails a property is then run
// on the baseline as well.
bool is_judged_by_the_baseline(const Execution& execution) {
  const std::optional<Run>& run = execution.streamified.faulted;
  return run && run->error && !is_scheduled(*run) &&
         std::ranges::any_of(execution.tested.faults, may_be_retried);
}

Case without_faults(Case tested) {
  tested.faults.clear();
  return tested;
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

Number Executor::segment_blocks() {
  return std::min(tested_.server().segment_blocks(), legacy_cluster().server().segment_blocks());
}

Script Executor::script_of(Case tested, const Target& target) {
  tested.fixture = with_segment_blocks(std::move(tested.fixture), segment_blocks());
  for (const auto& [name, value] : tested_.server().given_values()) tested.settings[name] = value;
  Script script = script_with_actors(tested, target);
  if (script.due.ring == DueEffects::Ring::as_vacuum &&
      tested.settings.number_or("vacuum_buffer_usage_limit", 1) == 0)
    script.due.ring = DueEffects::Ring::never;
  return script;
}

bool Executor::make_runs(Execution& execution, const Target& target, ReusedCluster& under_test,
                         bool faults_legacy, const RunOptions& options) {
  const bool by_baseline = execution.sides.legacy_by == LegacyBy::baseline;
  ReusedCluster& of_legacy = by_baseline ? legacy_cluster() : under_test;
  const Case legacy_case = by_baseline ? for_legacy(execution.tested) : execution.tested;
  // A slip in the build's code is on both sides, unless the legacy side is another build.
  const RunOptions for_legacy_side{.statement_limit = options.statement_limit,
                                   .breakage = by_baseline ? nullptr : options.breakage,
                                   .keeps_pages = options.keeps_pages};
  execution.keeps_pages = options.keeps_pages;
  const RunInput legacy{legacy_case, target, execution.script, legacy_side(execution.sides),
                        for_legacy_side};
  RunInput streamified{execution.tested, target, execution.script,
                       streamified_side(execution.sides, execution.tested), options};
  try {
    // Both clean runs come first. A faulted one may cost the fixture, or a backend's caches.
    if (!execution.reuses_clean_runs) execution.legacy.clean = execute_clean_run(of_legacy, legacy);
    if (!execution.legacy.clean.crash_or_hang) streamified.earlier_run = &execution.legacy.clean;
    if (!execution.reuses_clean_runs)
      execution.streamified.clean = execute_clean_run(under_test, streamified);
    if (faults_legacy) complete_side(of_legacy, legacy, execution.legacy);
    complete_side(under_test, streamified, execution.streamified);
    if (!faults_legacy && by_baseline && is_judged_by_the_baseline(execution))
      complete_side(of_legacy, legacy, execution.legacy, false);
  } catch (const UnfitCase&) {
    return false;
  }
  return true;
}

std::optional<Execution> Executor::execute_on_baseline(const Execution& like, const Target& target,
                                                       const RunOptions& options) {
  Execution execution{for_legacy(like.tested), target.relations, script_of(like.tested, target)};
  execution.tested.mutant.clear();
  if (like.reuses_clean_runs && last_on_baseline_ &&
      without_faults(last_on_baseline_->tested) == without_faults(execution.tested)) {
    execution.legacy.clean = last_on_baseline_->legacy.clean;
    execution.streamified.clean = last_on_baseline_->streamified.clean;
    execution.reuses_clean_runs = true;
  }
  if (!make_runs(execution, target, legacy_cluster(), true, options)) return std::nullopt;
  // What its clean runs show is asked for again.
  if (!std::exchange(execution.reuses_clean_runs, false)) last_on_baseline_ = execution;
  return execution;
}

std::optional<Execution> Executor::execute(const Case& tested, const Target& target,
                                           const Sides& sides, const RunOptions& options) {
  Execution execution{tested, target.relations, script_of(tested, target), sides};
  if (const std::string& function = execution.script.optional_function;
      baseline_ && tested_.server().has_function(function) &&
      !baseline_->server().has_function(function))
    execution.sides = {};
  if (!make_runs(execution, target, tested_, true, options)) return std::nullopt;
  return execution;
}

std::optional<Execution> Executor::execute_with_faults(const Case& tested, const Target& target,
                                                       const Execution& earlier, bool faults_legacy,
                                                       RunOptions options) {
  options.keeps_pages = earlier.keeps_pages;
  Execution execution{.tested = tested,
                      .relations = target.relations,
                      .script = script_of(tested, target),
                      .sides = earlier.sides,
                      .legacy = {earlier.legacy.clean},
                      .streamified = {earlier.streamified.clean},
                      .reuses_clean_runs = true,
                      .controls = earlier.controls};
  if (!make_runs(execution, target, tested_, faults_legacy, options)) return std::nullopt;
  return execution;
}

PhaseSeconds Executor::take_phases() {
  PhaseSeconds phases = std::exchange(tested_.phases, {});
  for (const auto& [phase, seconds] : std::exchange(legacy_cluster().phases, {}))
    phases[phase] += seconds;
  return phases;
}

}  // namespace streamcheck
