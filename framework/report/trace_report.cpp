#include "framework/report/trace_report.h"

#include <fmt/core.h>

namespace streamcheck {
namespace {

std::string side_text(const std::string& side, const std::vector<TimelineEntry>& entries,
                      const Statements& steps) {
  std::string text = side + "\n";
  std::size_t steps_shown = 0;
  for (const TimelineEntry& entry : entries) {
    for (; steps_shown <= entry.step && steps_shown < steps.size(); ++steps_shown) {
      text += fmt::format("  step {}: {}\n", steps_shown + 1,
                          steps[steps_shown].sql.substr(0, steps[steps_shown].sql.find('\n')));
    }
    text += fmt::format("  {} {:<10}", entry.diverges ? ">>>" : "   ", entry.kind);
    text += entry.pins < 0 ? entry.detail : fmt::format("{:<30} pins {}", entry.detail, entry.pins);
    text += entry.limit < 0 ? "\n" : fmt::format(" of {}\n", entry.limit);
  }
  return text + "\n";
}

}  // namespace

std::string trace_report(const Timeline& timeline, const Statements& steps) {
  return side_text("legacy", timeline.legacy, steps) +
         side_text("streamified", timeline.streamified, steps);
}

}  // namespace streamcheck
