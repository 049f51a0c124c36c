// Without faults, the streamified side reads no block more often than legacy asks for it, beyond
// its look-ahead, and so none that legacy skips on purpose.
//
// Excused: blocks that the callback named and the consumer never took; overshoot, up to the
// look-ahead, where the callback rightly reads the consumer's progress; runs with events or cache
// flushes; cases whose target says why their reads vary; and different major versions, which lay
// out and skip pages differently.

#include <fmt/format.h>

#include "properties/evidence/comparison.h"
#include "properties/evidence/look_ahead.h"

namespace streamcheck::properties::read_budget {
namespace {

// Of the examined relation's main fork, by block.
using BlockCounts = std::map<std::uint32_t, int>;

BlockCounts reads_of(const Run& run, int relation) {
  BlockCounts counts;
  for (const faults::Read& read : run.reads) {
    if (read.relation != relation || read.fork != faults::Fork::main) continue;
    for (std::uint32_t block = read.first_block; block < read.end_block; ++block) ++counts[block];
  }
  return counts;
}

BlockCounts visits_of(const Run& run, int relation) {
  BlockCounts counts;
  for (const TraceRecord& record : run.trace) {
    if (record.relation == relation && is_visit(record)) ++counts[record.block];
  }
  return counts;
}

// How far the callback got ahead of the consumer, summed over the scans of the run.
int total_look_ahead(const Run& run, int relation) {
  int total = 0;
  for (const StreamTrace& stream : streams_of(run)) {
    int ahead = 0;
    int furthest = 0;
    for (const TraceRecord& record : stream) {
      if (record.mark == Mark::reset) ahead = furthest = 0;
      if (record.mark == Mark::hand_over) --ahead;
      if (record.mark != Mark::ask || record.relation != relation || ++ahead <= furthest) continue;
      ++furthest;
      ++total;
    }
  }
  return total;
}

// Both readers follow one callback, so the step at which they part is the cause of extra visits.
std::optional<std::size_t> step_of_divergence(const Execution& execution) {
  if (execution.sides.legacy_by != LegacyBy::reference) return {};
  const int relation = execution.script.examined_relation;
  const auto handed_over = [&](const Run& run) {
    std::vector<std::pair<std::size_t, std::uint32_t>> blocks;
    for (const TraceRecord& record : run.trace) {
      if (record.relation == relation && record.mark == Mark::hand_over && !record.by_worker)
        blocks.emplace_back(record.statement, record.block);
    }
    return blocks;
  };
  const auto legacy = handed_over(execution.legacy.clean);
  const auto streamified = handed_over(execution.streamified.clean);
  const auto [one, other] = std::ranges::mismatch(legacy, streamified);
  if (other == streamified.end()) return {};
  return one == legacy.end() ? other->first : std::min(one->first, other->first);
}

Verdict judge(const Execution& execution) {
  const Run& legacy = execution.legacy.clean;
  const Run& run = execution.streamified.clean;
  if (!completed(legacy) || !completed(run)) return not_applicable(unfinished_run);
  if (execution.sides.majors_differ) return not_applicable(different_majors);
  if (has_mark(legacy, Mark::event) || has_mark(run, Mark::event))
    return not_applicable(disturbed_by_an_event);
  if (run.had_cache_flushes) return not_applicable(disturbed_by_flushes);
  if (!execution.script.why_reads_vary.empty())
    return not_applicable(execution.script.why_reads_vary);

  const int relation = execution.script.examined_relation;
  Verdict verdict = held();
  BlockCounts legacy_reads = reads_of(legacy, relation);
  BlockCounts legacy_visits = visits_of(legacy, relation);
  BlockCounts visits = visits_of(run, relation);
  const std::optional<std::size_t> step = step_of_divergence(execution);
  BlockCounts unused = unused_look_ahead(run.trace, relation);
  int overshoot_left = execution.script.may_overshoot ? total_look_ahead(run, relation) : 0;
  for (const auto& [block, reads] : reads_of(run, relation)) {
    // The pool may evict on one side what stays on the other, so each visit may cost a read.
    const int wanted = std::max(legacy_reads[block], legacy_visits[block]);
    if (reads <= wanted + unused[block]) continue;
    overshoot_left -= reads - wanted - unused[block];
    if (overshoot_left >= 0) {
      verdict += excused("overshoot by a callback that reads the consumer's progress");
      continue;
    }
    const std::string name = fmt::format("block {} of {}", block, execution.relations.at(relation));
    Violation violation =
        wanted == 0
            ? Violation{"skipped-block-read",
                        name + " was read, which legacy skips and look-ahead does not explain"}
            : Violation{"block-read-again",
                        fmt::format("{} was read {} times, and legacy needs it {} time(s)", name,
                                    reads, wanted)};
    // Only a read that the consumer asked for follows from the two readers' parting.
    if (step && reads <= visits[block] + unused[block])
      violation.detail = execution.script.steps.at(*step).label;
    if (std::ranges::count(verdict.violations, violation.detail, &Violation::detail) == 0)
      verdict += violated(violation);
  }
  return verdict;
}

bool is_due(const Target& /*target*/, const SideChoice& choice) {
  return !choice.sides.majors_differ;
}

}  // namespace

Property property() {
  return {
      .name = "read-budget",
      .promise =
          "no more reads than legacy beyond the look-ahead, and none of a block that legacy skips",
      .judge = judge,
      .judges_clean_runs_only = true,
      .is_due = is_due};
}

}  // namespace streamcheck::properties::read_budget
