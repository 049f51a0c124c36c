#include "framework/engine/search/patch_guide.h"

#include <cmath>

#include "framework/engine/execute/probe_input.h"
#include "framework/engine/generate/aims.h"
#include "framework/engine/generate/fault_plans.h"
#include "framework/engine/record/tally.h"
#include "framework/evidence/runs.h"
#include "framework/schema/address.h"

namespace streamcheck {
namespace {

// None of these decides a verdict, only where the time goes.
constexpr std::size_t most_parents = 100;
constexpr double promise_without_a_line = 0.05;
constexpr double promise_if_it_fails = 0.1;
constexpr Number near_misses_per_faulted_one = 4;
constexpr Number runs_inherited = 8;
constexpr double seconds_of_a_slow_case = 0.15;

double cost_of(const JudgedCase& judged) {
  return judged.execution->streamified.clean.longest_step_seconds + judged.own_seconds();
}

}  // namespace

PatchGuide::PatchGuide(const Patch& patch)
    : patch_(patch), yield_(!patch.may_be_anywhere), reach_(patch), shares_(reach_, yield_) {}

void PatchGuide::take_example(const Target& target, const SideChoice& choice) {
  const std::lock_guard lock(mutex_);
  OfTarget& of_target = targets_[target.name];
  of_target.has_run_its_example = true;
  of_target.has_finished_its_example = !choice.example_is_lost;
  if (!choice.skipped.empty()) return;
  has_a_target_made_for_it_ |= reach_.is_made_for_the_patch(target);
  reach_.note(target, choice.example_points);
  of_target.example_runs_a_line = patch_.has_a_line_among(choice.example_points);
  if (of_target.example_runs_a_line) yield_.take_example(target, choice.io_method_of_the_example);
}

bool PatchGuide::has_finished_its_example(const Target& target) {
  const std::lock_guard lock(mutex_);
  return targets_[target.name].has_finished_its_example;
}

bool PatchGuide::has_run_its_example(const Target& target) {
  const std::lock_guard lock(mutex_);
  return targets_[target.name].has_run_its_example;
}

void PatchGuide::take(const Target& target, const SourcedCase& sourced, const JudgedCase& judged) {
  if (sourced.is_rare) {
    const std::lock_guard lock(mutex_);
    shares_.note_a_rare_case(target);
  }
  if (!judged.execution) return;
  const Execution& execution = *judged.execution;
  CodePoints points = points_run_by(execution).at_all;
  const Traits traits = traits_of(execution);
  const Number runs = new_runs_in(execution);
  const Number runs_with_a_line = new_runs_with_a_line_in(execution);

  const std::lock_guard lock(mutex_);
  OfTarget& of_target = targets_[target.name];
  bool has_a_new_point = false;
  bool has_a_new_pair = false;
  for (const CodePoint point : points) {
    // One that only an example has run has no traits yet.
    Traits& seen = traits_[point];
    has_a_new_point |= seen.none();
    has_a_new_pair |= patch_.points_of_lines.contains(point) && (traits & ~seen).any();
    seen |= traits;
  }
  reach_.note(target, points);
  const double gain = has_a_new_point ? 5 : has_a_new_pair ? 1 : 0;
  shares_.note_a_case(target, gain, runs, runs_with_a_line, judged.seconds);
  const bool runs_a_line = ran_a_changed_line(execution.streamified.clean);
  a_clean_run_has_a_line_ |= runs_a_line;
  if (has_a_new_point && runs_a_line) of_target.last_to_come_further = execution.tested;
  yield_.take(sourced, execution);
  RecentShare of_its_family;
  for (Kept& kept : of_target.kept) {
    if (&kept.parent->tested != sourced.varied_from || !kept.runs_a_line) continue;
    kept.share_of_children.take(runs, runs_with_a_line);
    of_its_family.take(runs_inherited,
                       std::lround(runs_inherited * kept.share_of_children.value()));
  }
  // Its variations would mostly fail in the same way.
  if ((has_a_new_point || has_a_new_pair || is_a_better_way(of_target, sourced, judged)) &&
      judged.judgement.failures.empty())
    keep(target, judged, std::move(points), of_its_family);
}

bool PatchGuide::is_a_better_way(const OfTarget& of_target, const SourcedCase& sourced,
                                 const JudgedCase& judged) {
  if (new_runs_with_a_line_in(*judged.execution) == 0) return false;
  const Kept* best = cheapest_with_a_line(of_target);
  if (best == nullptr || (best->fails && !is_cut_short(judged.execution->streamified))) return true;
  return sourced.planned_for == nullptr && best->seconds > seconds_of_a_slow_case &&
         cost_of(judged) < best->seconds / 2;
}

void PatchGuide::keep(const Target& target, const JudgedCase& judged, CodePoints points,
                      const RecentShare& inherited) {
  const Run& clean = judged.execution->streamified.clean;
  Parent parent{judged.execution->tested, visits_before_the_patch(clean)};
  const bool needs_its_faults = !ran_a_changed_line(clean) && patch_.has_a_line_among(points);
  const bool fails = needs_its_faults && is_cut_short(judged.execution->streamified);
  if (!needs_its_faults) {
    parent.tested.faults = parent.tested.actors = parent.tested.schedule = {};
    parent.tested.events = as_in_the_clean_run(std::move(parent.tested.events), target);
  }
  points.insert(clean.points_run.at_all.begin(), clean.points_run.at_all.end());
  const bool runs_a_line = patch_.has_a_line_among(points);
  Kept added{std::make_shared<Parent>(parent),
             std::move(points),
             runs_a_line,
             fails,
             cost_of(judged),
             inherited};
  add(added, targets_[target.name].kept);
  if (!fails) return;
  // Their children will show whether a later try comes back to the line.
  parent.tested.faults = lasting(parent.tested.faults, max_failing_tries, *judged.execution);
  added.parent = std::make_shared<Parent>(std::move(parent));
  add(added, targets_[target.name].kept);
}

void PatchGuide::add(Kept added, std::vector<Kept>& kept) const {
  const auto same = std::ranges::find_if(
      kept, [&](const Kept& other) { return other.parent->tested == added.parent->tested; });
  if (same != kept.end()) return same->points.merge(added.points);
  kept.push_back(std::move(added));
  if (kept.size() > most_parents) {
    kept.erase(
        std::ranges::min_element(kept, {}, [&](const Kept& each) { return promise_of(each); }));
  }
}

double PatchGuide::promise_of(const Kept& kept) const {
  return reach_.rarity_of(kept.points) * (kept.runs_a_line ? 1 : promise_without_a_line) *
         (kept.fails ? promise_if_it_fails : 1) / static_cast<double>(1 + kept.times_varied) /
         std::sqrt(0.02 + kept.seconds) / std::max(1.0, kept.seconds / seconds_of_a_slow_case);
}

std::shared_ptr<const PatchGuide::Parent> PatchGuide::next_parent(const Target& target) {
  const std::lock_guard lock(mutex_);
  std::vector<Kept>& kept = targets_[target.name].kept;
  std::vector<double> promises;
  promises.reserve(kept.size());
  const bool is_too_low = yield_.is_too_low();
  for (const Kept& each : kept)
    promises.push_back(promise_of(each) * (is_too_low ? each.share_of_children.preference() : 1));
  if (kept.empty()) return nullptr;
  Kept& best = kept[std::ranges::max_element(promises) - promises.begin()];
  ++best.times_varied;
  return best.parent;
}

std::shared_ptr<const PatchGuide::Parent> PatchGuide::stand_in_for_the_example(
    const Target& target) {
  const std::lock_guard lock(mutex_);
  const OfTarget& of_target = targets_[target.name];
  const Kept* cheapest = cheapest_with_a_line(of_target);
  return cheapest != nullptr && !of_target.example_runs_a_line ? cheapest->parent : nullptr;
}

std::shared_ptr<const PatchGuide::Parent> PatchGuide::parent_to_trim(const Target& target) {
  const std::lock_guard lock(mutex_);
  const Kept* cheapest = cheapest_with_a_line(targets_[target.name]);
  if (cheapest == nullptr) return nullptr;
  const bool may_do_without_its_error =
      cheapest->fails && cheapest->parent->tested.faults.size() > 1;
  return may_do_without_its_error || cheapest->seconds > seconds_of_a_slow_case ? cheapest->parent
                                                                                : nullptr;
}

const PatchGuide::Kept* PatchGuide::cheapest_with_a_line(const OfTarget& of_target) {
  const auto best = std::ranges::min_element(of_target.kept, {}, [](const Kept& kept) {
    return std::tuple(!kept.runs_a_line, kept.fails, kept.seconds);
  });
  return best != of_target.kept.end() && best->runs_a_line ? &*best : nullptr;
}

bool PatchGuide::has_come_further(const Case& tested) {
  const std::lock_guard lock(mutex_);
  return targets_[tested.target].last_to_come_further == tested;
}

bool PatchGuide::has_parents(const Target& target) {
  const std::lock_guard lock(mutex_);
  return !targets_[target.name].kept.empty();
}

std::vector<Case> PatchGuide::kept_cases(const Target& target) {
  const std::lock_guard lock(mutex_);
  std::vector<Case> cases;
  for (const Kept& kept : targets_[target.name].kept) cases.push_back(kept.parent->tested);
  return cases;
}

std::vector<double> PatchGuide::shares_of_time(const Targets& targets) {
  const std::lock_guard lock(mutex_);
  return shares_.of(targets);
}

CodePoints PatchGuide::points_run() {
  const std::lock_guard lock(mutex_);
  return reach_.points_run();
}

bool PatchGuide::may_soon_reach_the_patch() {
  const std::lock_guard lock(mutex_);
  return reach_.targets_that_entered() > 0 || has_a_target_made_for_it_;
}

bool PatchGuide::has_lines_left() {
  const std::lock_guard lock(mutex_);
  return reach_.has_lines_left();
}

bool PatchGuide::is_worth_faults(const Target& target, const Execution& execution) {
  const Run& clean = execution.streamified.clean;
  if (patch_.may_be_anywhere || new_runs_with_a_line_in(execution) > 0) return true;
  const std::lock_guard lock(mutex_);
  const auto leads_to_a_line = [&](CodePoint point) { return reach_.leads_to_a_line_left(point); };
  const bool may_lead_there = a_clean_run_has_a_line_
                                  ? std::ranges::any_of(clean.points_run.at_all, leads_to_a_line)
                                  : !clean.points_run.at_all.empty() || !reach_.has_any_run();
  const bool runs_a_line = yield_.has_run_a_line(target);
  if (runs_a_line && !yield_.has_had_a_fault_under(execution.tested.io_method)) return true;
  // Until a line has run, a rarer case is as likely a way to it as a fault is.
  const bool only_faults_reach_it = !a_clean_run_has_a_line_ && runs_a_line;
  return only_faults_reach_it ||
         (may_lead_there && ++near_misses_ % near_misses_per_faulted_one == 0);
}

}  // namespace streamcheck
