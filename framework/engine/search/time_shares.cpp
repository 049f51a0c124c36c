#include "framework/engine/search/time_shares.h"

#include <cmath>
#include <numeric>

namespace streamcheck {
namespace {

constexpr double seconds_to_fade = 3;
constexpr Number few_targets = 6;
constexpr Number cases_of_a_first_look = 6;
constexpr std::size_t rare_cases_of_a_first_look = 3;  // or all, if it enters a changed function
// For the targets that only come close to a changed line, once some target has run one.
constexpr double exploring_share_with_lines_left = 0.2;
constexpr double exploring_share = 0.04;
constexpr double exploring_share_without_a_sure_way = 0.7;
constexpr double least_share_of_a_sure_way = 0.25;
// Of the time for the targets that run a changed line. A slip in it may matter to any one of them.
constexpr double share_divided_evenly = 0.2;

void scale_to(double total, std::vector<double>& shares) {
  const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share *= sum > 0 ? total / sum : 0;
}

}  // namespace

TimeShares::TimeShares(const PatchReach& reach, LineYield& yield)
    : reach_(reach),
      yield_(yield),
      is_in_the_server_(std::ranges::any_of(reach.patch().files, [](const PatchedFile& file) {
        return file.path.starts_with("src/");
      })) {}

void TimeShares::note_a_case(const Target& target, double gain, Number runs,
                             Number runs_with_a_line, double seconds) {
  OfTarget& of_target = targets_[target.name];
  if (runs_with_a_line > 0 || yield_.has_run_a_line(target))
    of_target.share.take(runs, runs_with_a_line);
  const double fading = std::exp(-seconds / seconds_to_fade);
  of_target.gains = of_target.gains * fading + gain;
  of_target.runs_with_a_line =
      of_target.runs_with_a_line * fading + static_cast<double>(runs_with_a_line);
  of_target.seconds = of_target.seconds * fading + seconds;
}

// Another target may have reached the patch first by chance. A broad one may do better, or one of
// the few that enter its functions. An example has only one I/O method, and no rare state.
bool TimeShares::is_owed_a_first_look(const Target& target, Number entered) {
  const bool has_entered = reach_.has_entered(target);
  const bool may_do_better =
      (is_in_the_server_ && target.share_of_time > 1) || (has_entered && entered <= few_targets);
  if (yield_.has_run_a_line(target) || !may_do_better) return false;
  const std::size_t rare_cases =
      has_entered ? target.rare_cases.size()
                  : std::min(target.rare_cases.size(), rare_cases_of_a_first_look);
  return yield_.cases_of(target).all < cases_of_a_first_look ||
         targets_[target.name].rare_cases_run < rare_cases;
}

// Code that many targets enter is common to all, and the broadest are likeliest to get further.
double TimeShares::chance_to_be_first(const Target& target, Number entered) const {
  constexpr double lead_of_the_few = 8;
  const double usual = target.share_of_time;
  if (reach_.is_made_for_the_patch(target)) return lead_of_the_few * usual * usual;
  if (entered == 0 || entered > few_targets) return usual * usual;
  return reach_.has_entered(target) ? lead_of_the_few * usual : usual;
}

double TimeShares::promise_of(const Target& target) {
  const OfTarget& of_target = targets_[target.name];
  const double nearness = reach_.nearness_of(target);
  const double gains_a_second = (of_target.gains + 1) / (of_target.seconds + 0.1);
  const double runs_a_second = (of_target.runs_with_a_line + 1) / (of_target.seconds + 0.1);
  return nearness * nearness * target.share_of_time * std::sqrt(1 + gains_a_second) *
         yield_.cases_of(target).guess() * (yield_.is_too_low() ? runs_a_second : 1);
}

TimeShares::Way TimeShares::best_way_among(const Targets& targets) {
  Way best = Way::none;
  for (const Target* target : targets) {
    if (!yield_.has_run_a_line(*target)) continue;
    if (targets_[target->name].share.value() > least_share_of_a_sure_way) return Way::sure;
    best = Way::by_chance;
  }
  return best;
}

double TimeShares::share_for_exploring(Way way, bool has_a_first_look_left) const {
  if (way == Way::none) return 1;
  if (way == Way::by_chance) return exploring_share_without_a_sure_way;
  if (reach_.patch().may_be_anywhere) return 0.5;
  return reach_.has_lines_left() || has_a_first_look_left ? exploring_share_with_lines_left
                                                          : exploring_share;
}

std::vector<double> TimeShares::exploring_shares(const Targets& targets, Way way, double& total) {
  const Number entered = reach_.targets_that_entered();
  std::vector<double> shares(targets.size());
  bool has_a_first_look_left = false;
  for (std::size_t index = 0; index < targets.size(); ++index) {
    const Target& target = *targets[index];
    if (way == Way::sure && is_owed_a_first_look(target, entered)) {
      shares[index] = target.share_of_time;
      has_a_first_look_left = true;
    } else if (reach_.has_lines_left() || !yield_.has_run_a_line(target)) {
      shares[index] =
          (way == Way::sure ? target.share_of_time : chance_to_be_first(target, entered)) *
          reach_.closeness_of(target);
    }
  }
  // A case other than its example may still reach the patch, and nothing says which target's.
  if (way == Way::none || reach_.patch().may_be_anywhere) {
    scale_to(6 * static_cast<double>(targets.size()), shares);
    for (std::size_t index = 0; index < targets.size(); ++index)
      shares[index] += targets[index]->share_of_time;
  }
  total = share_for_exploring(way, has_a_first_look_left);
  scale_to(total, shares);
  return shares;
}

std::vector<double> TimeShares::of(const Targets& targets) {
  double for_exploring = 0;
  std::vector<double> shares = exploring_shares(targets, best_way_among(targets), for_exploring);
  std::vector<double> reaching(targets.size());
  std::vector<double> evenly(targets.size());
  for (std::size_t index = 0; index < targets.size(); ++index) {
    const Target& target = *targets[index];
    if (!yield_.has_run_a_line(target)) continue;
    const double preference = yield_.is_too_low() ? targets_[target.name].share.preference() : 1;
    reaching[index] = promise_of(target) * preference;
    evenly[index] = yield_.cases_of(target).guess() * preference;
  }
  scale_to((1 - for_exploring) * (1 - share_divided_evenly), reaching);
  scale_to((1 - for_exploring) * share_divided_evenly, evenly);
  for (std::size_t index = 0; index < targets.size(); ++index)
    shares[index] += reaching[index] + evenly[index];
  return shares;
}

}  // namespace streamcheck
