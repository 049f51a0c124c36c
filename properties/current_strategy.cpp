// Each read uses the strategy that its scan or vacuum has now, or else the one given to the
// stream, and never a freed one. The probe keeps a freed strategy's memory while a stream may hold
// it, so the server never touches freed memory on the way to this verdict.

#include <fmt/format.h>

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
  std::set<StrategyUse> reported{StrategyUse::current};
  for (const TraceRecord& record : stream) {
    if (record.mark != Mark::read) continue;
    verdict += held();
    if (!reported.insert(record.strategy_use).second) continue;
    const auto use = static_cast<std::size_t>(record.strategy_use);
    const char* owner = record.consumer == Consumer::vacuum    ? "vacuum"
                        : record.consumer == Consumer::unknown ? "consumer"
                                                               : "scan";
    verdict += violated(violation_at(
        record, std::string(details.at(use)) + (record.after_rescan ? "-after-rescan" : ""),
        fmt::format("{}the {} {}", record.after_rescan ? "after the rescan " : "", owner,
                    fmt::format(fmt::runtime(explanations.at(use)), record.block))));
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
