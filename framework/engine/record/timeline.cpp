#include "framework/engine/record/timeline.h"

#include <fmt/core.h>

#include <algorithm>

#include "framework/schema/fault_words.h"
#include "framework/schema/schedule.h"

namespace streamcheck {
namespace {

using TimelineEntries = std::vector<TimelineEntry>;

const Run& shown_run(const Outcome& outcome) {
  return outcome.faulted ? *outcome.faulted : outcome.clean;
}

std::string blocks_text(const Execution& execution, int relation, std::uint32_t first,
                        std::uint32_t count) {
  const std::string& name = execution.relations.at(relation);
  return count > 1 ? fmt::format("{} {}..{}", name, first, first + count - 1)
                   : fmt::format("{} {}", name, first);
}

TimelineEntry::Blocks blocks_of(const Execution& execution, const TraceRecord& record) {
  if (record.block == no_block || record.relation < 0 || record.mark == Mark::turn) return {};
  const bool has_many = record.mark == Mark::read || record.mark == Mark::release;
  return {execution.relations.at(record.relation), record.block,
          has_many ? static_cast<std::uint32_t>(record.count) : 1};
}

std::string detail_of(const Execution& execution, const TraceRecord& record) {
  if (record.mark == Mark::turn) {
    constexpr std::array causes{"before a step",        "at a block",  "with its read held",
                                "with its read staged", "as it waits", "as it has finished"};
    return fmt::format("from {} to {}, {}", name_of_actor(execution.tested, record.actor),
                       name_of_actor(execution.tested, record.count), causes.at(record.requested));
  }
  if (record.mark == Mark::fault) return fault_in_words(execution.tested.faults.at(record.count));
  if (record.mark == Mark::ask && record.block == no_block) return "no more blocks";
  if (record.block == no_block) return execution.relations.at(record.relation);
  std::string blocks =
      blocks_text(execution, record.relation, record.block, blocks_of(execution, record).count);
  if (record.mark == Mark::event)
    return execution.tested.events.at(record.count).kind + " at " + blocks;
  if (record.mark == Mark::meet)
    return blocks + ", in flight for " + name_of_actor(execution.tested, record.count);
  if (record.mark != Mark::read) return blocks;
  return blocks +
         (record.ring_blocks > 0 ? fmt::format(", ring of {}", record.ring_blocks) : ", no ring");
}

void add_faults(TimelineEntries& entries, const Execution& execution, const faults::Read& read,
                std::size_t step) {
  for (std::size_t index = 0; index < execution.tested.faults.size(); ++index) {
    if (((read.fired_faults >> index) & 1U) == 0) continue;
    entries.push_back({step, "fault",
                       fmt::format("{} in {} ({})", execution.tested.faults[index].kind,
                                   blocks_text(execution, read.relation, read.first_block,
                                               read.end_block - read.first_block),
                                   faults::fork_names.at(static_cast<int>(read.fork)))});
    entries.back().actor = static_cast<std::uint8_t>(read.actor);
    if (read.fork == faults::Fork::main)
      entries.back().blocks = {execution.relations.at(read.relation), read.first_block,
                               read.end_block - read.first_block};
  }
}

bool is_same_place(const TraceRecord& one, const TraceRecord& other) {
  return one.mark == other.mark && one.actor == other.actor && one.statement == other.statement &&
         one.relation == other.relation && one.block == other.block && one.pins == other.pins &&
         one.strategy_use == other.strategy_use;
}

TimelineEntries entries_of(const Execution& execution, const Run& run,
                           std::optional<TraceRecord> breach) {
  TimelineEntries entries;
  std::map<std::uint32_t, int> limit_by_stream;
  std::size_t reads_shown = 0;
  const auto catch_up = [&](std::size_t reads, std::size_t step) {
    for (; reads_shown < std::min(reads, run.reads.size()); ++reads_shown)
      add_faults(entries, execution, run.reads[reads_shown], step);
  };
  for (const TraceRecord& record : run.trace) {
    if (record.relation == faults::no_relation && record.mark != Mark::turn &&
        record.mark != Mark::fault)
      continue;
    catch_up(record.reads_before, record.statement);
    int& limit = limit_by_stream.emplace(record.stream, -1).first->second;
    if (record.mark == Mark::begin || record.mark == Mark::read)
      limit = record.ring_blocks > 0 ? std::max(1, record.pin_limit) : -1;
    const bool is_breach = breach && is_same_place(*breach, record);
    if (is_breach) breach.reset();
    const bool has_stream = record.stream != 0 && !record.simulated;
    entries.push_back({record.statement, mark_names.at(static_cast<int>(record.mark)),
                       detail_of(execution, record), has_stream ? record.pins : -1,
                       has_stream ? limit : -1, is_breach, record.actor,
                       record.fork == 0 ? blocks_of(execution, record) : TimelineEntry::Blocks{}});
  }
  const std::size_t last_step = run.steps.empty() ? 0 : run.steps.size() - 1;
  catch_up(run.reads.size(), last_step);
  if (run.error) entries.push_back({last_step, "error", run.error->message});
  for (int actor = 1; actor <= std::ssize(run.actors); ++actor) {
    const ActorRun& other = run.actors[actor - 1];
    if (other.error)
      entries.push_back({.step = other.steps.size() - 1,
                         .kind = "error",
                         .detail = other.error->message,
                         .actor = actor});
  }
  if (run.crash_or_hang) entries.push_back({run.steps.size(), "crash", run.crash_or_hang->detail});
  return entries;
}

bool gives_a_block(const TimelineEntry& entry) {
  return entry.actor == 0 && (entry.kind == "hand-over" || entry.kind == "visit");
}

bool reaches_consumer(const TimelineEntry& entry) {
  return gives_a_block(entry) || entry.kind == "error" || entry.kind == "crash";
}

bool agree(const TimelineEntry& one, const TimelineEntry& other) {
  return one.step == other.step &&
         (gives_a_block(one) ? gives_a_block(other) && one.detail == other.detail
                             : one.kind == other.kind);
}

void mark_first_difference(TimelineEntries& legacy, TimelineEntries& streamified) {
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

// The legacy side's entry of the same kind, at the same point of the consumer's progress.
void mark_counterpart(TimelineEntries& legacy, const TimelineEntries& streamified,
                      TimelineEntries::const_iterator breach) {
  auto blocks_before = std::count_if(streamified.begin(), breach, gives_a_block);
  for (TimelineEntry& entry : legacy) {
    entry.diverges = blocks_before <= 0 && (entry.kind == breach->kind || gives_a_block(entry));
    if (entry.diverges) return;
    if (gives_a_block(entry)) --blocks_before;
  }
}

void keep_excerpt(TimelineEntries& entries) {
  constexpr std::ptrdiff_t before = 70;
  constexpr std::ptrdiff_t after = 20;
  const auto centre = std::ranges::find(entries, true, &TimelineEntry::diverges) - entries.begin();
  const auto leave_out = [&](TimelineEntries::iterator first, TimelineEntries::iterator last) {
    const TimelineEntry gap{first->step, "...", fmt::format("{} more", last - first)};
    entries.insert(entries.erase(first, last), gap);
  };
  if (centre + after + 1 < std::ssize(entries))
    leave_out(entries.begin() + centre + after, entries.end());
  if (centre > before + 1) leave_out(entries.begin(), entries.begin() + centre - before);
}

}  // namespace

Timeline timeline_of(const Execution& execution, const Failure* failure) {
  Timeline timeline{entries_of(execution, shown_run(execution.legacy), std::nullopt),
                    entries_of(execution, shown_run(execution.streamified),
                               failure != nullptr ? failure->breach : std::nullopt)};
  const auto breach = std::ranges::find(timeline.streamified, true, &TimelineEntry::diverges);
  if (breach != timeline.streamified.end()) {
    mark_counterpart(timeline.legacy, timeline.streamified, breach);
  } else if (failure != nullptr) {
    mark_first_difference(timeline.legacy, timeline.streamified);
    if (std::ranges::none_of(timeline.legacy + timeline.streamified, &TimelineEntry::diverges)) {
      const std::size_t step = failure->step;
      for (TimelineEntries* side : {&timeline.legacy, &timeline.streamified}) {
        const auto after = std::ranges::find_if(*side, [&](const TimelineEntry& entry) {
          return entry.actor == 0 && entry.step > step;
        });
        side->insert(
            after, {.step = step,
                    .kind = "result",
                    .detail = side == &timeline.legacy ? "from the same blocks" : failure->message,
                    .diverges = true});
      }
    }
  }
  return timeline;
}

Timeline excerpt_of(Timeline timeline) {
  keep_excerpt(timeline.legacy);
  keep_excerpt(timeline.streamified);
  return timeline;
}

}  // namespace streamcheck
