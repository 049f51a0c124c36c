#include "framework/engine/timeline.h"

#include <fmt/core.h>

#include <algorithm>

namespace streamcheck {
namespace {

using Moments = std::vector<Moment>;

const Run& shown_run(const Outcome& outcome) {
  return outcome.faulted ? *outcome.faulted : outcome.clean;
}

std::string blocks_text(const Trial& trial, int relation, std::uint32_t first,
                        std::uint32_t count) {
  const std::string& name = trial.relations.at(relation);
  return count > 1 ? fmt::format("{} {}..{}", name, first, first + count - 1)
                   : fmt::format("{} {}", name, first);
}

std::string detail_of(const Trial& trial, const TraceRecord& record) {
  if (record.mark == Mark::ask && record.block == no_block) return "no more blocks";
  if (record.block == no_block) return trial.relations.at(record.relation);
  std::string blocks = blocks_text(trial, record.relation, record.block,
                                   record.mark == Mark::read ? record.count : 1);
  if (record.mark == Mark::event)
    return trial.tested.events.at(record.count).kind + " at " + blocks;
  if (record.mark != Mark::read) return blocks;
  return blocks +
         (record.ring_blocks > 0 ? fmt::format(", ring of {}", record.ring_blocks) : ", no ring");
}

void add_faults(Moments& moments, const Trial& trial, const faults::Read& read, std::size_t step) {
  for (std::size_t index = 0; index < trial.tested.faults.size(); ++index) {
    if (((read.fired_faults >> index) & 1U) == 0) continue;
    moments.push_back({step, "fault",
                       fmt::format("{} in {} ({})", trial.tested.faults[index].kind,
                                   blocks_text(trial, read.relation, read.first_block,
                                               read.end_block - read.first_block),
                                   faults::fork_names.at(static_cast<int>(read.fork)))});
  }
}

bool is_same_place(const TraceRecord& one, const TraceRecord& other) {
  return one.mark == other.mark && one.statement == other.statement &&
         one.relation == other.relation && one.block == other.block && one.pins == other.pins &&
         one.strategy_use == other.strategy_use;
}

Moments moments_of(const Trial& trial, const Run& run, std::optional<TraceRecord> breach) {
  Moments moments;
  std::map<std::uint32_t, int> limit_by_stream;
  std::size_t reads_shown = 0;
  const auto catch_up = [&](std::size_t reads, std::size_t step) {
    for (; reads_shown < std::min(reads, run.reads.size()); ++reads_shown)
      add_faults(moments, trial, run.reads[reads_shown], step);
  };
  for (const TraceRecord& record : run.trace) {
    if (record.relation == faults::no_relation) continue;
    catch_up(record.reads_before, record.statement);
    int& limit = limit_by_stream.emplace(record.stream, -1).first->second;
    if (record.mark == Mark::begin || record.mark == Mark::read)
      limit = record.ring_blocks > 0 ? std::max(1, record.pin_limit) : -1;
    const bool is_breach = breach && is_same_place(*breach, record);
    if (is_breach) breach.reset();
    const bool has_stream = record.stream != 0 && !record.simulated;
    moments.push_back({record.statement, mark_names.at(static_cast<int>(record.mark)),
                       detail_of(trial, record), has_stream ? record.pins : -1,
                       has_stream ? limit : -1, is_breach});
  }
  const std::size_t last_step = run.steps.empty() ? 0 : run.steps.size() - 1;
  catch_up(run.reads.size(), last_step);
  if (run.error) moments.push_back({last_step, "error", run.error->message});
  if (run.loss) moments.push_back({run.steps.size(), "crash", run.loss->detail});
  return moments;
}

bool gives_a_block(const Moment& moment) {
  return moment.kind == "hand-over" || moment.kind == "visit";
}

bool reaches_consumer(const Moment& moment) {
  return gives_a_block(moment) || moment.kind == "error" || moment.kind == "crash";
}

bool agree(const Moment& one, const Moment& other) {
  return one.step == other.step &&
         (gives_a_block(one) ? gives_a_block(other) && one.detail == other.detail
                             : one.kind == other.kind);
}

void mark_first_difference(Moments& legacy, Moments& streamified) {
  auto left = legacy.begin();
  for (auto right = streamified.begin();; ++left, ++right) {
    left = std::find_if(left, legacy.end(), reaches_consumer);
    right = std::find_if(right, streamified.end(), reaches_consumer);
    const bool has_left = left != legacy.end();
    const bool has_right = right != streamified.end();
    if (has_left && has_right && agree(*left, *right)) continue;
    if (has_left) left->diverges = true;
    if (has_right) right->diverges = true;
    return;
  }
}

// The legacy side's moment of the same kind, at the same point of the consumer's progress.
void mark_counterpart(Moments& legacy, const Moments& streamified, Moments::const_iterator breach) {
  auto blocks_before = std::count_if(streamified.begin(), breach, gives_a_block);
  for (Moment& moment : legacy) {
    moment.diverges = blocks_before <= 0 && (moment.kind == breach->kind || gives_a_block(moment));
    if (moment.diverges) return;
    if (gives_a_block(moment)) --blocks_before;
  }
}

void keep_excerpt(Moments& moments) {
  constexpr std::ptrdiff_t before = 30;
  constexpr std::ptrdiff_t after = 10;
  const auto centre = std::ranges::find(moments, true, &Moment::diverges) - moments.begin();
  const auto leave_out = [&](Moments::iterator first, Moments::iterator last) {
    const Moment gap{first->step, "...", fmt::format("{} more", last - first)};
    moments.insert(moments.erase(first, last), gap);
  };
  if (centre + after + 1 < std::ssize(moments))
    leave_out(moments.begin() + centre + after, moments.end());
  if (centre > before + 1) leave_out(moments.begin(), moments.begin() + centre - before);
}

}  // namespace

Timeline timeline_of(const Trial& trial, const Failure* failure) {
  Timeline timeline{moments_of(trial, shown_run(trial.legacy), std::nullopt),
                    moments_of(trial, shown_run(trial.streamified),
                               failure != nullptr ? failure->breach : std::nullopt)};
  const auto breach = std::ranges::find(timeline.streamified, true, &Moment::diverges);
  if (breach != timeline.streamified.end()) {
    mark_counterpart(timeline.legacy, timeline.streamified, breach);
  } else if (failure != nullptr) {
    mark_first_difference(timeline.legacy, timeline.streamified);
  }
  return timeline;
}

Timeline excerpt_of(Timeline timeline) {
  keep_excerpt(timeline.legacy);
  keep_excerpt(timeline.streamified);
  return timeline;
}

}  // namespace streamcheck
