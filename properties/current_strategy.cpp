// Each read uses the strategy that its scan or vacuum has now, or else the one given to the
// stream, and never a freed one. The probe keeps a freed strategy's memory while a stream may hold
// it, so the server never touches freed memory on the way to this verdict.

#include <fmt/format.h>

#include "framework/evidence/runs.h"
#include "framework/model/verdicts/property.h"

namespace streamcheck::properties::current_strategy {
namespace {

Verdict judge_stream(const StreamTrace& stream) {
  constexpr std::array details{"", "missing", "stale", "freed"};
  constexpr std::array explanations{
      "", "has a strategy, but block {} was read with none",
      "has given up its strategy, but block {} was still read with it",
      "has freed its strategy, but the stream passed it on to read block {}"};
  Verdict verdict = not_applicable("no stream read a block");
  for (const TraceRecord& record : stream) {
    if (record.mark != Mark::read) continue;
    verdict += held();
    if (record.strategy_use == StrategyUse::current) continue;
    const auto use = static_cast<std::size_t>(record.strategy_use);
    // A stream that clings to its first strategy has another bug than one that loses or swaps it.
    const bool is_the_first = record.ring_blocks == stream.front().ring_blocks;
    const std::string detail =
        details.at(use) + std::string(is_the_first ? (record.after_rescan ? "-after-rescan" : "")
                                      : record.strategy_use == StrategyUse::missing
                                          ? ""
                                          : "-and-not-its-first");
    if (std::ranges::count(verdict.violations, detail, &Violation::detail) > 0) continue;
    const char* owner = record.consumer == Consumer::vacuum    ? "vacuum"
                        : record.consumer == Consumer::unknown ? "consumer"
                                                               : "scan";
    Violation violation = violation_at(
        record, detail,
        fmt::format("{}the {} {}", record.after_rescan ? "after the rescan " : "", owner,
                    fmt::format(fmt::runtime(explanations.at(use)), record.block)));
    violation.wrong_value = std::to_string(record.statement);
    verdict += violated(violation);
  }
  return verdict;
}

}  // namespace

Property property() {
  return {"current-strategy",
          "each read uses the strategy that its consumer has now, never a freed one", nullptr,
          judge_stream};
}

}  // namespace streamcheck::properties::current_strategy
