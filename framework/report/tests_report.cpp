#include "framework/report/tests_report.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "framework/report/text.h"
#include "framework/report/wording.h"

namespace streamcheck {
namespace {

std::string first_few_of(std::vector<std::string> names, const Summary& summary) {
  constexpr std::size_t most_named = 5;
  if (!summary.is_verbose && names.size() > most_named) {
    names[most_named - 1] = fmt::format("and {} more", names.size() - most_named + 1);
    names.resize(most_named);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

std::string tests_text(const Summary& summary) {
  const TestsUsed& tests = *summary.tests;
  if (tests.scripts.empty()) return "";
  std::string text = wrapped(
      fmt::format(
          "Tests used: {}. Of the {} that psql sent, {} {}, and {} were picked for further tests.",
          first_few_of(tests.scripts, summary), counted(tests.statements, "statement"),
          tests.relevant, summary.patch ? "ran a changed line" : "opened a stream",
          tests.targets.size()),
      "");
  for (const auto& [reason, count] : tests.left_out)
    text += wrapped(fmt::format("{} left out: {}.", count, reason), "  ");
  for (const auto& [reason, names] : tests.without_baseline)
    text += wrapped(fmt::format("{}: {}.", first_few_of(names, summary), reason), "  ");
  return text;
}

nlohmann::ordered_json tests_json(const TestsUsed& tests) {
  return {{"scripts", tests.scripts},   {"statements", tests.statements},
          {"relevant", tests.relevant}, {"targets", tests.targets},
          {"left_out", tests.left_out}, {"without_baseline", tests.without_baseline}};
}

}  // namespace streamcheck
