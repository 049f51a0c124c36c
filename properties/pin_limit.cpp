// Whenever next-buffer returns, the stream's pins are at most max(1, its strategy's limit). Beyond
// the first it takes no more than the backend's remaining allowance. A stream that stalls instead
// is caught by no-early-end or no-crash.
//
// Excused: running out of buffers, unless legacy's peak pins, one more for each open stream, and
// the backend's allowance would have fitted, and no other process held any.

#include <fmt/format.h>

#include "framework/evidence/runs.h"
#include "framework/model/verdicts/property.h"

namespace streamcheck::properties::pin_limit {
namespace {

std::optional<Violation> beyond_allowance(const TraceRecord& read) {
  // The one pin that it holds then is about to become the consumer's.
  const int owed_for_progress = read.pins - read.pins_taken <= 1 ? 1 : 0;
  if (read.allowance < 0 || read.pins_taken <= std::max<int>(read.allowance, owed_for_progress))
    return {};
  return violation_at(
      read, "beyond-allowance",
      fmt::format("the read at block {} took {} pin(s), and the backend was allowed {} more",
                  read.block, read.pins_taken, read.allowance));
}

Verdict judge_stream(const StreamTrace& stream) {
  if (stream.front().simulated) return not_applicable("a simulated reader holds no pins");
  // Pins taken under an earlier, wider strategy may drain after a change.
  int limit = 1;
  bool has_read = false;
  bool knows_allowance = true;
  for (const TraceRecord& record : stream) {
    if (record.mark == Mark::read) {
      has_read = true;
      knows_allowance &= record.allowance >= 0;
      limit = std::max(limit, record.pin_limit);
      if (auto violation = beyond_allowance(record)) return violated(*violation);
    } else if ((record.mark == Mark::hand_over || record.mark == Mark::exhausted) &&
               record.pins > limit) {
      return violated(violation_at(
          record, "beyond-strategy-limit",
          fmt::format("the stream holds {} pins, and its strategy allows {}", record.pins, limit)));
    }
    if (record.pins == 0) limit = 1;
  }
  if (!has_read) return not_applicable("no stream read a block");
  Verdict verdict = held();
  if (!knows_allowance) verdict += unchecked("this server does not tell a backend's allowance");
  return verdict;
}

int most_streams_open(const Run& run) {
  int open = 0;
  int most = 0;
  for (const TraceRecord& record : run.trace) {
    open += record.mark == Mark::begin ? 1 : record.mark == Mark::end ? -1 : 0;
    most = std::max(most, open);
  }
  return most;
}

bool had_other_processes(const Run& run) {
  return std::ranges::any_of(
      run.trace, [](const TraceRecord& record) { return record.by_worker || record.overlapped; });
}

Verdict judge(const Execution& execution) {
  const Run& legacy = execution.legacy.clean;
  const Run& run = execution.streamified.clean;
  if (!run.error || !is_out_of_buffers(*run.error) || execution.reuses_clean_runs) return {};

  const bool local = run.error->message.find("local") != std::string::npos;
  const Pool& pool = local ? run.local_pool : run.shared_pool;
  const int legacy_pins = (local ? legacy.local_pool : legacy.shared_pool).peak_pins;
  const int streams = most_streams_open(run);
  if (!completed(legacy) || had_other_processes(run) || had_other_processes(legacy) ||
      legacy_pins + streams + pool.allowance > pool.buffers) {
    return excused(Excuse::small_pool);
  }
  return violated(
      {local ? "out-of-local-buffers" : "out-of-shared-buffers",
       fmt::format("\"{}\", although the {} pin(s) that it needs without look-ahead, {} stream(s) "
                   "and an allowance of {} fit "
                   "in {} buffers",
                   run.error->message, legacy_pins, streams, pool.allowance, pool.buffers),
       "stream",
       run.steps.size() - 1,
       {},
       std::to_string(run.steps.size())});
}

}  // namespace

Property property() {
  return {"pin-limit", "a stream pins no more than its strategy and the backend's allowance permit",
          judge, judge_stream};
}

}  // namespace streamcheck::properties::pin_limit
