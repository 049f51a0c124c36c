#include "framework/engine/search/patch_reach.h"

#include <deque>

namespace streamcheck {
namespace {

constexpr double weight_of_a_line = 4;
constexpr double weight_around = 0.3;
constexpr double weight_of_nearness = 8;

}  // namespace

PatchReach::PatchReach(const Patch& patch) : patch_(patch) {
  measure_distances();
}

void PatchReach::measure_distances() {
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

double PatchReach::weight_of(CodePoint point) const {
  const double own = patch_.points_of_lines.contains(point) ? weight_of_a_line
                     : patch_.points_around.contains(point) ? weight_around
                                                            : 1;
  const auto distance = distances_.find(point);
  if (!has_lines_left_ || distance == distances_.end()) return own;
  return own + weight_of_nearness / (1 + distance->second);
}

void PatchReach::note(const Target& target, const CodePoints& points) {
  bool has_a_new_line = false;
  CodePoints& of_target = by_target_[target.name];
  for (const CodePoint point : points) {
    AtPoint& at = points_[point];
    has_a_new_line |= at.runs++ == 0 && patch_.points_of_lines.contains(point);
    at.targets += of_target.insert(point).second ? 1 : 0;
  }
  if (has_a_new_line) measure_distances();
}

CodePoints PatchReach::points_run() const {
  CodePoints run;
  for (const auto& [point, at] : points_) run.insert(run.end(), point);
  return run;
}

const CodePoints& PatchReach::points_of(const Target& target) const {
  static const CodePoints none;
  const auto found = by_target_.find(target.name);
  return found != by_target_.end() ? found->second : none;
}

bool PatchReach::is_made_for_the_patch(const Target& target) const {
  return std::ranges::any_of(target.own_folders, [&](const std::string& folder) {
    return std::ranges::any_of(
        patch_.files, [&](const PatchedFile& file) { return file.path.starts_with(folder); });
  });
}

bool PatchReach::has_entered(const CodePoints& points) const {
  return std::ranges::any_of(
      points, [&](CodePoint point) { return !patch_.points_around.contains(point); });
}

bool PatchReach::has_entered(const Target& target) const {
  return has_entered(points_of(target));
}

Number PatchReach::targets_that_entered() const {
  return std::ranges::count_if(by_target_,
                               [&](const auto& each) { return has_entered(each.second); });
}

double PatchReach::rarity_of(const CodePoints& points) const {
  double rarity = 0;
  for (const CodePoint point : points)
    rarity += weight_of(point) / static_cast<double>(points_.at(point).runs);
  return rarity;
}

double PatchReach::nearness_of(const Target& target) const {
  double nearness = 0;
  for (const CodePoint point : points_of(target))
    nearness += weight_of(point) / points_.at(point).targets;
  return nearness;
}

double PatchReach::closeness_of(const Target& target) const {
  constexpr int farthest = 30;
  int least = farthest;
  for (const CodePoint point : points_of(target)) {
    if (const auto distance = distances_.find(point); distance != distances_.end())
      least = std::min(least, distance->second);
  }
  return points_of(target).empty() ? 0 : 1.0 / (1 + least);
}

}  // namespace streamcheck
