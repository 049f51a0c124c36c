#include "framework/engine/search/patch_guide.h"

#include <cmath>
#include <deque>
#include <numeric>

#include "framework/engine/generate/aims.h"
#include "framework/engine/record/tally.h"
#include "framework/evidence/runs.h"

namespace streamcheck {
namespace {

// None of these decides a verdict, only where the time goes.
constexpr std::size_t most_parents = 100;
constexpr double seconds_to_fade = 3;
constexpr double weight_of_a_line = 4;
constexpr double weight_around = 0.3;
constexpr double weight_of_nearness = 8;
constexpr double promise_without_a_line = 0.05;
constexpr Number near_misses_per_faulted_one = 4;
constexpr Number few_targets = 6;
constexpr Number cases_of_a_first_look = 6;
constexpr std::size_t rare_cases_of_a_first_look = 3;  // or all, if it enters a changed function
// For the targets that only come close to a changed line, once some target has run one.
constexpr double exploring_share_with_lines_left = 0.2;
constexpr double exploring_share = 0.04;

void scale_to(double total, std::vector<double>& shares) {
  const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share *= sum > 0 ? total / sum : 0;
}

}  // namespace

PatchGuide::PatchGuide(const Patch& patch)
    : patch_(patch),
      is_in_the_server_(std::ranges::any_of(
          patch.files, [](const PatchedFile& file) { return file.path.starts_with("src/"); })),
      yield_(!patch.may_be_anywhere) {
  measure_distances();
}

void PatchGuide::measure_distances() {
  distances_.clear();
  std::deque<CodePoint> open;
  const auto has_run = [&](CodePoint point) { return points_.contains(point); };
  for (const PatchedFile& file : patch_.files) {
    for (const PatchLine& line : file.lines) {
      if (!line.cannot_happen && std::ranges::none_of(line.points, has_run))
        open.insert(open.end(), line.points.begin(), line.points.end());
    }
  }
  has_lines_left_ = !open.empty();
  if (open.empty()) open.assign(patch_.points_of_lines.begin(), patch_.points_of_lines.end());
  for (const CodePoint point : open) distances_[point] = 0;
  for (; !open.empty(); open.pop_front()) {
    const auto before = patch_.predecessors.find(open.front());
    if (before == patch_.predecessors.end()) continue;
    for (const CodePoint point : before->second) {
      if (distances_.emplace(point, distances_[open.front()] + 1).second) open.push_back(point);
    }
  }
}

double PatchGuide::weight_of(CodePoint point) const {
  const double own = patch_.points_of_lines.contains(point) ? weight_of_a_line
                     : patch_.points_around.contains(point) ? weight_around
                                                            : 1;
  const auto distance = distances_.find(point);
  if (!has_lines_left_ || distance == distances_.end()) return own;
  return own + weight_of_nearness / (1 + distance->second);
}

void PatchGuide::note_points(const CodePoints& points, OfTarget& of_target) {
  bool has_a_new_line = false;
  for (const CodePoint point : points) {
    AtPoint& at = points_[point];
    has_a_new_line |= at.runs++ == 0 && patch_.points_of_lines.contains(point);
    at.targets += of_target.points.insert(point).second ? 1 : 0;
  }
  of_target.runs_a_line |= patch_.has_a_line_among(points);
  if (has_a_new_line) measure_distances();
}

void PatchGuide::take_example(const Target& target, const SideChoice& choice) {
  const std::lock_guard lock(mutex_);
  OfTarget& of_target = targets_[target.name];
  of_target.has_run_its_example = true;
  of_target.has_finished_its_example = !choice.example_is_lost;
  if (choice.skipped.empty()) note_points(choice.example_points, of_target);
  if (of_target.runs_a_line) yield_.take_example();
}

bool PatchGuide::has_finished_its_example(const Target& target) {
  const std::lock_guard lock(mutex_);
  return targets_[target.name].has_finished_its_example;
}

bool PatchGuide::has_run_its_example(const Target& target) {
  const std::lock_guard lock(mutex_);
  return targets_[target.name].has_run_its_example;
}

bool PatchGuide::has_run_a_line(const Target& target) {
  const std::lock_guard lock(mutex_);
  return targets_[target.name].runs_a_line;
}

void PatchGuide::take(const Target& target, const SourcedCase& sourced, const JudgedCase& judged) {
  if (sourced.is_rare) {
    const std::lock_guard lock(mutex_);
    ++targets_[target.name].rare_cases_run;
  }
  if (!judged.execution) return;
  const Execution& execution = *judged.execution;
  CodePoints points = points_run_by(execution).at_all;
  const Traits traits = traits_of(execution);

  const std::lock_guard lock(mutex_);
  OfTarget& of_target = targets_[target.name];
  bool has_a_new_point = false;
  bool has_a_new_pair = false;
  for (const CodePoint point : points) {
    const auto at = points_.find(point);
    // One that only an example has run has no traits yet.
    has_a_new_point |= at == points_.end() || at->second.traits.none();
    has_a_new_pair |= patch_.points_of_lines.contains(point) && at != points_.end() &&
                      (traits & ~at->second.traits).any();
  }
  note_points(points, of_target);
  for (const CodePoint point : points) points_[point].traits |= traits;

  const double fading = std::exp(-judged.seconds / seconds_to_fade);
  of_target.gains = of_target.gains * fading + (has_a_new_point ? 5 : has_a_new_pair ? 1 : 0);
  of_target.seconds = of_target.seconds * fading + judged.seconds;
  const bool runs_a_line = ran_a_changed_line(execution.streamified.clean);
  a_clean_run_has_a_line_ |= runs_a_line;
  if (has_a_new_point && runs_a_line) of_target.last_to_come_further = execution.tested;
  yield_.take(sourced, execution);
  const bool is_first_line =
      patch_.has_a_line_among(points) && std::ranges::none_of(of_target.kept, &Kept::runs_a_line);
  // Its variations would mostly fail in the same way.
  if ((has_a_new_point || has_a_new_pair || is_first_line) && judged.judgement.failures.empty())
    keep(judged, std::move(points), of_target);
}

void PatchGuide::keep(const JudgedCase& judged, CodePoints points, OfTarget& of_target) {
  const Run& clean = judged.execution->streamified.clean;
  Parent parent{judged.execution->tested, visits_before_the_patch(clean)};
  const bool needs_its_faults = !ran_a_changed_line(clean) && patch_.has_a_line_among(points);
  if (!needs_its_faults) parent.tested.faults = parent.tested.actors = parent.tested.schedule = {};
  points.insert(clean.points_run.at_all.begin(), clean.points_run.at_all.end());

  std::vector<Kept>& kept = of_target.kept;
  const auto same = std::ranges::find_if(
      kept, [&](const Kept& other) { return other.parent->tested == parent.tested; });
  if (same != kept.end()) return same->points.merge(points);
  const bool runs_a_line = patch_.has_a_line_among(points);
  kept.push_back({std::make_shared<Parent>(std::move(parent)), std::move(points), runs_a_line,
                  clean.longest_step_seconds + judged.seconds});
  if (kept.size() > most_parents) {
    kept.erase(
        std::ranges::min_element(kept, {}, [&](const Kept& each) { return promise_of(each); }));
  }
}

double PatchGuide::promise_of(const Kept& kept) const {
  double rarity = 0;
  for (const CodePoint point : kept.points)
    rarity += weight_of(point) / static_cast<double>(points_.at(point).runs);
  return rarity * (kept.runs_a_line ? 1 : promise_without_a_line) /
         static_cast<double>(1 + kept.times_varied) / std::sqrt(0.02 + kept.seconds);
}

std::shared_ptr<const PatchGuide::Parent> PatchGuide::next_parent(const Target& target) {
  const std::lock_guard lock(mutex_);
  std::vector<Kept>& kept = targets_[target.name].kept;
  std::vector<double> promises;
  promises.reserve(kept.size());
  for (const Kept& each : kept) promises.push_back(promise_of(each));
  if (kept.empty()) return nullptr;
  Kept& best = kept[std::ranges::max_element(promises) - promises.begin()];
  ++best.times_varied;
  return best.parent;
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

// A point is worth the more, the fewer targets run it. So the target that is made for a path gets
// more than those that only pass through it.
double PatchGuide::nearness_of(const OfTarget& of_target) const {
  double nearness = 0;
  for (const CodePoint point : of_target.points)
    nearness += weight_of(point) / points_.at(point).targets;
  return nearness;
}

// By its nearest point alone. A sum would grow with each turn, and so give it the next one too.
double PatchGuide::closeness_of(const OfTarget& of_target) const {
  constexpr int farthest = 30;
  int least = farthest;
  for (const CodePoint point : of_target.points) {
    if (const auto distance = distances_.find(point); distance != distances_.end())
      least = std::min(least, distance->second);
  }
  return of_target.points.empty() ? 0 : 1.0 / (1 + least);
}

// Another target may have reached the patch first by chance. A broad one may do better, or one of
// the few that enter its functions. An example has only one I/O method, and no rare state.
bool PatchGuide::is_owed_a_first_look(const Target& target, const OfTarget& of_target) {
  const auto entering = std::ranges::count_if(
      targets_, [&](const auto& each) { return has_entered(each.second.points); });
  const bool may_do_better = (is_in_the_server_ && target.share_of_time > 1) ||
                             (has_entered(of_target.points) && entering <= few_targets);
  if (of_target.runs_a_line || !may_do_better) return false;
  const std::size_t rare_cases =
      has_entered(of_target.points)
          ? target.rare_cases.size()
          : std::min(target.rare_cases.size(), rare_cases_of_a_first_look);
  return yield_.cases_of(target).all < cases_of_a_first_look ||
         of_target.rare_cases_run < rare_cases;
}

std::vector<double> PatchGuide::shares_of_time(const Targets& targets) {
  const std::lock_guard lock(mutex_);
  std::vector<double> reaching(targets.size());
  std::vector<double> exploring(targets.size());
  const bool is_reached = std::ranges::any_of(
      targets, [&](const Target* target) { return targets_[target->name].runs_a_line; });
  bool has_a_first_look_left = false;
  for (std::size_t index = 0; index < targets.size(); ++index) {
    const OfTarget& of_target = targets_[targets[index]->name];
    const double usual_share = targets[index]->share_of_time;
    if (has_lines_left_ || !of_target.runs_a_line)
      exploring[index] = usual_share * closeness_of(of_target);
    if (is_reached && is_owed_a_first_look(*targets[index], of_target)) {
      exploring[index] = usual_share;
      has_a_first_look_left = true;
    }
    if (!of_target.runs_a_line) continue;
    const double nearness = nearness_of(of_target);
    const double gains_a_second = (of_target.gains + 1) / (of_target.seconds + 0.1);
    reaching[index] = nearness * nearness * usual_share * std::sqrt(1 + gains_a_second) *
                      yield_.cases_of(*targets[index]).guess();
  }
  // A case other than its example may still reach the patch, and nothing says which target's.
  if (!is_reached || patch_.may_be_anywhere) {
    scale_to(6 * static_cast<double>(targets.size()), exploring);
    for (std::size_t index = 0; index < targets.size(); ++index)
      exploring[index] += targets[index]->share_of_time;
  }
  const double for_exploring = !is_reached              ? 1
                               : patch_.may_be_anywhere ? 0.5
                               : has_lines_left_ || has_a_first_look_left
                                   ? exploring_share_with_lines_left
                                   : exploring_share;
  scale_to(for_exploring, exploring);
  scale_to(1 - for_exploring, reaching);
  std::ranges::transform(reaching, exploring, reaching.begin(), std::plus<>());
  return reaching;
}

CodePoints PatchGuide::points_run() {
  const std::lock_guard lock(mutex_);
  CodePoints run;
  for (const auto& [point, at] : points_) run.insert(run.end(), point);
  return run;
}

bool PatchGuide::has_entered(const CodePoints& points) const {
  return std::ranges::any_of(
      points, [&](CodePoint point) { return !patch_.points_around.contains(point); });
}

bool PatchGuide::has_lines_left() {
  const std::lock_guard lock(mutex_);
  return has_lines_left_;
}

bool PatchGuide::is_worth_faults(const Execution& execution) {
  const Run& clean = execution.streamified.clean;
  if (patch_.may_be_anywhere || patch_runs_of(execution).runs > 0) return true;
  const std::lock_guard lock(mutex_);
  const auto leads_to_a_line = [&](CodePoint point) {
    return has_lines_left_ && distances_.contains(point);
  };
  const bool may_lead_there = a_clean_run_has_a_line_
                                  ? std::ranges::any_of(clean.points_run.at_all, leads_to_a_line)
                                  : !clean.points_run.at_all.empty() || points_.empty();
  const OfTarget& of_target = targets_[execution.tested.target];
  if (of_target.runs_a_line && !yield_.has_had_a_fault_under(execution.tested.io_method))
    return true;
  // Until a line has run, a rarer case is as likely a way to it as a fault is.
  const bool only_faults_reach_it = !a_clean_run_has_a_line_ && of_target.runs_a_line;
  return only_faults_reach_it ||
         (may_lead_there && ++near_misses_ % near_misses_per_faulted_one == 0);
}

}  // namespace streamcheck
