#include "framework/report/progress.h"

#include <fmt/core.h>
#include <unistd.h>

namespace streamcheck {
namespace {

constexpr const char* clear_line = "\r\033[K";

}  // namespace

Progress::~Progress() {
  if (shown_) std::fputs(clear_line, stderr);
}

void Progress::show(const Summary& summary) {
  if (isatty(STDERR_FILENO) == 0) return;
  const auto known = std::ranges::count_if(
      summary.findings, [](const Finding& finding) { return finding.known.has_value(); });
  fmt::print(stderr, "{}{:.0f}{} s   cases: {}   new findings: {}   known bugs: {}", clear_line,
             time_.used.elapsed().count(),
             time_.length ? fmt::format(" of {:.0f}", time_.length->count()) : "", summary.cases(),
             std::ssize(summary.findings) - known, known);
  shown_ = true;
}

}  // namespace streamcheck
