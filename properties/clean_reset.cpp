// After reset or end no pin and no I/O is left, and after a reset only newly requested blocks
// arrive. After the steps, failed or not, no buffer of the case's relations is pinned.
//
// A read that the stream has given up its claim to is not left, even if it is still in flight.

#include <fmt/format.h>

#include "framework/evidence/runs.h"
#include "framework/model/verdicts/property.h"

namespace streamcheck::properties::clean_reset {
namespace {

Verdict judge_stream(const StreamTrace& stream) {
  std::optional<std::set<std::uint32_t>> asked_since_reset;
  for (const TraceRecord& record : stream) {
    if (record.mark == Mark::reset || record.mark == Mark::end) {
      const std::string call = mark_names[static_cast<int>(record.mark)];
      if (record.pins != 0 || record.ios != 0) {
        return violated(violation_at(
            record, (record.pins != 0 ? "pins-after-" : "io-after-") + call,
            fmt::format("after read_stream_{}() the stream still has {} pin(s) and {} I/O(s)", call,
                        record.pins, record.ios)));
      }
      asked_since_reset.emplace();
    } else if (asked_since_reset && record.mark == Mark::ask) {
      asked_since_reset->insert(record.block);
    } else if (asked_since_reset && record.mark == Mark::hand_over &&
               !asked_since_reset->contains(record.block)) {
      return violated(violation_at(
          record, "stale-block",
          fmt::format("block {} arrived after a reset, and the callback has not named it since",
                      record.block)));
    }
  }
  return asked_since_reset ? held() : not_applicable("no stream was reset or ended");
}

Verdict judge(const Execution& execution) {
  Verdict verdict = not_applicable("the server crashed or hung before its pins were counted");
  for (const Run* run : runs_of(execution.streamified)) {
    if (!run->crash_or_hang) verdict += held();
    if (run->pins_left == 0) continue;
    verdict += violated(
        {run->error ? "pins-after-error" : "pins-after-commit",
         fmt::format("{} buffer(s) are still pinned after the transaction", run->pins_left)});
  }
  return verdict;
}

}  // namespace

Property property() {
  return {"clean-reset", "reset, end and errors leave no pin, no I/O and no stale block", judge,
          judge_stream};
}

}  // namespace streamcheck::properties::clean_reset
