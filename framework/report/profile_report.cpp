#include "framework/report/profile_report.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "framework/report/text.h"
#include "framework/report/wording.h"

namespace streamcheck {
namespace {

// A sign test: noise makes a value rise in as many cases as it makes it fall. Chance gets this far
// from that about once in a hundred rows, and it takes seven cases.
bool has_changed(const MeasureTally& measure) {
  constexpr double standard_deviations = 2.58;
  return static_cast<double>(std::abs(measure.rose - measure.fell)) >
         standard_deviations * std::sqrt(measure.rose + measure.fell);
}

double mean(double sum, const MeasureTally& measure) {
  return sum / static_cast<double>(std::max<Number>(measure.cases, 1));
}

}  // namespace

std::string profile_text(const Summary& summary) {
  constexpr std::size_t most_targets_in_full = 2;
  std::vector<const TargetTally*> targets;
  for (const TargetTally& target : summary.targets) {
    if (!target.profile.empty() && (!summary.patch || target.patch_runs.runs > 0))
      targets.push_back(&target);
  }
  std::ranges::sort(targets, std::greater(), [](const TargetTally* target) {
    return std::pair(target->patch_runs.runs, target->cases);
  });
  std::vector<TextRow> rows{
      {"mean for a case", summary.has_baseline() ? "baseline" : "no stream", "tested", ""}};
  std::size_t shown = 0;
  std::size_t left_out = 0;
  for (const TargetTally* target : targets) {
    const bool is_in_full = summary.is_verbose || (summary.patch && shown++ < most_targets_in_full);
    const std::size_t heading = rows.size();
    rows.push_back({target->name + ", " + counted(target->profile.at("reads").cases, "case")});
    for (const auto& [name, measure] : target->profile) {
      if (!is_in_full && !(summary.has_baseline() && has_changed(measure))) continue;
      rows.push_back({"  " + name, fmt::format("{:.1f}", mean(measure.legacy, measure)),
                      fmt::format("{:.1f}", mean(measure.streamified, measure)),
                      has_changed(measure) ? "changed" : ""});
    }
    if (rows.size() > heading + 1) continue;
    rows.pop_back();
    ++left_out;
  }
  if (rows.size() == 1) return "";
  return text_table(rows, "lrrl") +
         (left_out > 0 && summary.has_baseline()
              ? fmt::format("Nothing changed significantly in {}.\n",
                            counted(static_cast<Number>(left_out), "more code path"))
              : "");
}

bool has_the_profile_changed(const Summary& summary) {
  return std::ranges::any_of(summary.targets, [&](const TargetTally& target) {
    return (!summary.patch || target.patch_runs.runs > 0) &&
           std::ranges::any_of(target.profile, has_changed, &Profile::value_type::second);
  });
}

std::string profile_sentence(const Summary& summary) {
  constexpr std::size_t most_named = 3;
  std::multimap<double, std::string, std::greater<>> by_ratio;
  Number cases = 0;
  for (const TargetTally& target : summary.targets) {
    if (target.profile.empty() || (summary.patch && target.patch_runs.runs == 0)) continue;
    cases += target.profile.at("reads").cases;
    for (const auto& [name, measure] : target.profile) {
      const double before = mean(measure.legacy, measure);
      const double after = mean(measure.streamified, measure);
      if (has_changed(measure))
        by_ratio.emplace(
            std::abs(std::log((after + 1) / (before + 1))),
            fmt::format("{} went from {:.1f} to {:.1f} in {}", name, before, after, target.name));
    }
  }
  std::vector<std::string> changes;
  for (const auto& [ratio, change] : by_ratio) {
    if (changes.size() < most_named) changes.push_back(change);
  }
  if (cases == 0) return "No case could be measured on both builds.";
  return changes.empty()
             ? fmt::format("Reads, pins and cached blocks showed no significant change in {}.",
                           counted(cases, "case"))
             : fmt::format("In the mean, {}.", fmt::join(changes, "; "));
}

nlohmann::ordered_json profile_json(const Summary& summary) {
  nlohmann::ordered_json rows = nlohmann::ordered_json::array();
  for (const TargetTally& target : summary.targets) {
    for (const auto& [name, measure] : target.profile) {
      rows.push_back({{"target", target.name},
                      {"measure", name},
                      {"baseline", mean(measure.legacy, measure)},
                      {"tested", mean(measure.streamified, measure)},
                      {"changed", has_changed(measure)},
                      {"cases", measure.cases}});
    }
  }
  return rows;
}

}  // namespace streamcheck
