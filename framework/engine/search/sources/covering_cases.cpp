#include "framework/engine/search/sources/covering_cases.h"

#include "framework/evidence/runs.h"
#include "framework/schema/settings.h"

namespace streamcheck {
namespace {

// Faults cost most and tell least.
bool is_undisturbed(const CoveringCases::Shared& tested) {
  return tested->faults.empty() && tested->schedule.empty();
}

}  // namespace

void CoveringCases::add(const Target& target, const Execution& execution, bool is_rare) {
  const Traits traits = traits_of(execution);
  const Shared tested = std::make_shared<Case>(execution.tested);
  const CodePoints points = points_run_by(execution).at_all;

  const std::lock_guard lock(mutex_);
  OfTarget& known = targets_.try_emplace(target.name, OfTarget{&target}).first->second;
  for (const CodePoint point : points) {
    AtPoint& at = known.points[point];
    if (is_rare && is_undisturbed(tested)) {
      at.rare_cases.push_back(tested);
    } else if ((traits & ~at.traits).any()) {
      at.other_cases.push_back(tested);
    }
    at.traits |= traits;
    ++at.visits;
  }
}

std::vector<CoveringCases::Reaching> CoveringCases::for_breakage(const Breakage& breakage) const {
  std::vector<Reaching> reaching;
  for (const auto& [name, known] : targets_) {
    if (!known.points.contains(breakage.point)) continue;
    const bool is_diverted = known.points.contains(breakage.lost_way);
    // Other branches may lead to the lost way too.
    const AtPoint& at_branch = known.points.at(breakage.point);
    const AtPoint& at_way = is_diverted ? known.points.at(breakage.lost_way) : at_branch;
    const AtPoint& at = at_way.visits < at_branch.visits ? at_way : at_branch;
    std::vector<Shared> cases = at.rare_cases;
    // A restart takes as long as ten of these.
    std::ranges::stable_sort(cases, {}, [&target = *known.target](const Shared& tested) {
      return settings_among(*tested, server_settings(target));
    });
    cases += at.other_cases;
    std::stable_partition(cases.begin(), cases.end(), is_undisturbed);
    reaching.push_back({known.target, std::move(cases), is_diverted,
                        is_diverted && !known.points.contains(breakage.kept_way)});
  }
  return reaching;
}

}  // namespace streamcheck
