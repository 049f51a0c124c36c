// The stream hands out exactly the callback's blocks, in order, each with its own per-buffer data,
// and InvalidBuffer only after the callback has ended. A bundled implementation that is given an
// early one raises an error.
//
// Excused: the server's own consumers, which rightly take any InvalidBuffer for the end; and an
// InvalidBuffer while the consumer has paused the stream, which keeps back blocks that it has not
// read.

#include <fmt/format.h>

#include <deque>

#include "framework/evidence/runs.h"
#include "framework/model/verdicts/property.h"

namespace streamcheck::properties::no_early_end {
namespace {

class Queue {
 public:
  std::optional<Violation> take(const TraceRecord& record) {
    if (record.mark == Mark::ask) return ask(record);
    if (record.mark == Mark::hand_over) return hand_over(record);
    if (record.mark == Mark::exhausted) return exhausted(record);
    if (record.mark == Mark::taken) return taken(record);
    if (record.mark == Mark::pause) {
      // Resuming restores the look-ahead that the pause found, and there was none.
      may_stay_ended_ |= callback_ended_;
      paused_ = true;
    }
    if (record.mark == Mark::reset) *this = {};
    if (record.mark == Mark::resume) callback_ended_ = paused_ = false;
    return {};
  }

 private:
  std::optional<Violation> ask(const TraceRecord& record) {
    if (callback_ended_ && record.block != no_block) {
      return violation_at(
          record, "asked-after-the-end",
          fmt::format("the callback had ended, but was called again and named block {}",
                      record.block));
    }
    callback_ended_ = record.block == no_block;
    if (!callback_ended_) asked_.push_back(record);
    return {};
  }

  std::optional<Violation> hand_over(const TraceRecord& record) {
    if (asked_.empty()) {
      return violation_at(
          record, "unasked-block",
          fmt::format("the stream handed over block {}, but none was due", record.block));
    }
    const TraceRecord due = asked_.front();
    asked_.pop_front();
    if (record.block != due.block) {
      return violation_at(record, "wrong-block",
                          fmt::format("block {} was due, but the stream handed over block {}",
                                      due.block, record.block));
    }
    if (!record.intact) {
      return violation_at(
          record, "invalid-content",
          fmt::format("the buffer for block {} is not valid, or is another relation's",
                      record.block));
    }
    if (record.data_hash != due.data_hash) {
      return violation_at(
          record, "wrong-per-buffer-data",
          fmt::format("block {} came with other per-buffer data than the callback wrote",
                      record.block));
    }
    return {};
  }

  std::optional<Violation> taken(const TraceRecord& record) {
    if (asked_.empty() || asked_.back().block != record.block) {
      return violation_at(
          record, "wrong-next-block",
          fmt::format("read_stream_next_block() gave block {}, which the stream had not put back",
                      record.block));
    }
    asked_.pop_back();
    return {};
  }

  [[nodiscard]] std::optional<Violation> exhausted(const TraceRecord& record) const {
    if (paused_) return {};
    if (!asked_.empty()) {
      return violation_at(
          record, "early-invalid-buffer",
          fmt::format("the stream returned InvalidBuffer while block {} was still due",
                      asked_.front().block));
    }
    if (callback_ended_ || may_stay_ended_) return {};
    return violation_at(record, "early-invalid-buffer",
                        "the stream returned InvalidBuffer, although its callback had not ended");
  }

  std::deque<TraceRecord> asked_;
  bool callback_ended_ = false;
  bool paused_ = false;
  bool may_stay_ended_ = false;
};

bool is_answer(const TraceRecord& record) {
  return record.mark == Mark::hand_over || record.mark == Mark::exhausted;
}

Verdict judge_stream(const StreamTrace& stream) {
  Queue queue;
  for (const TraceRecord& record : stream) {
    if (auto violation = queue.take(record)) return violated(*violation);
  }
  return std::ranges::any_of(stream, is_answer)
             ? held()
             : not_applicable("no stream was asked for a buffer");
}

Verdict judge(const Execution& execution) {
  const auto& run = execution.streamified.faulted;
  if (!run || !completed(*run)) return {};
  const auto cut = std::ranges::find(run->trace, Mark::cut, &TraceRecord::mark);
  if (cut == run->trace.end()) return {};
  return violated(
      {"early-end-accepted",
       fmt::format("the stream was made to end before block {}, and the consumer raised no error",
                   cut->block),
       "", cut->statement});
}

}  // namespace

Property property() {
  return {"no-early-end",
          "the stream hands out exactly the callback's blocks, and InvalidBuffer only after them",
          judge, judge_stream};
}

}  // namespace streamcheck::properties::no_early_end
