// A scan with a strategy leaves no more of the relation cached than legacy does, plus one ring.
//
// Excused: what legacy reads without a strategy, and the look-ahead of such a scan; a consumer that
// holds pins, which takes buffers out of the ring; temporary relations, which have no ring; runs
// with events or cache flushes; pages that a heap scan dirties, which its ring gives up unless
// their WAL happens to be flushed; and reads that current-strategy has already refused.

#include <fmt/format.h>

#include "framework/evidence/runs.h"
#include "properties/evidence/comparison.h"

namespace streamcheck::properties::ring_footprint {
namespace {

struct RingUse {
  Number ring_blocks = 0;
  Number rings = 0;
  // A scan without a stream has a ring of its own.
  std::set<int> steps_with_direct_rings;
  Number reads_without_ring = 0;
  // Blocks whose slot in the ring still held a pinned buffer, so that they took one from outside.
  Number reads_into_a_pinned_ring = 0;
  bool has_heap_scan = false;
  bool temporary = false;
  bool wrong_strategy = false;
};

RingUse ring_use(const Run& run, int relation) {
  RingUse use;
  for (const TraceRecord& record : run.trace) {
    if (record.relation != relation) continue;
    use.temporary |= record.temporary;
    use.wrong_strategy |= record.strategy_use != StrategyUse::current;
    use.ring_blocks = std::max<Number>(use.ring_blocks, record.ring_blocks);
    // A rescan may bring a new strategy.
    if (record.mark == Mark::begin || record.mark == Mark::reset) ++use.rings;
    if (record.mark == Mark::visit && record.ring_blocks > 0)
      use.steps_with_direct_rings.insert(record.statement);
    use.has_heap_scan |= record.consumer == Consumer::heap_scan;
    if (record.mark == Mark::read || record.mark == Mark::visit) {
      if (record.ring_blocks == 0) use.reads_without_ring += std::max<int>(1, record.count);
    }
    // The consumer may hold one more pin than the stream counts.
    if (record.mark == Mark::read && record.ring_blocks > 0)
      use.reads_into_a_pinned_ring += std::clamp<int>(record.pins + 1 - record.ring_blocks, 0,
                                                      std::max<int>(0, record.pins_taken));
  }
  return use;
}

Number unused_look_ahead_without_ring(const Run& run, int relation) {
  Number unused = 0;
  for (const StreamTrace& stream : streams_of(run)) {
    const auto lacks_ring = [](const TraceRecord& record) {
      return record.mark == Mark::read && record.ring_blocks == 0;
    };
    if (std::ranges::none_of(stream, lacks_ring)) continue;
    for (const TraceRecord& record : stream) {
      if (record.relation != relation || record.block == no_block) continue;
      unused += record.mark == Mark::ask ? 1 : record.mark == Mark::hand_over ? -1 : 0;
    }
  }
  return unused;
}

Number blocks_dirtied(const Run& run) {
  std::set<std::uint32_t> blocks;
  for (const Sighting& seen : run.sightings) {
    if (seen.kind == Sighting::dirtied && seen.relation == 0 && seen.fork == 0)
      blocks.insert(seen.block);
  }
  return std::ssize(blocks);
}

Verdict judge_relation(const Execution& execution, int index) {
  const Run& legacy = execution.legacy.clean;
  const Run& streamified = execution.streamified.clean;
  const RingUse before = ring_use(legacy, index);
  const RingUse now = ring_use(streamified, index);
  if (before.temporary || now.temporary || before.ring_blocks == 0)
    return not_applicable("legacy reads without a ring");
  if (now.rings == 0) return not_applicable("no stream read the relation");
  if (before.wrong_strategy || now.wrong_strategy)
    return not_applicable("a read had the wrong strategy, which current-strategy reports");

  const Number ring = std::max(before.ring_blocks, now.ring_blocks);
  const Number cached_by_legacy = legacy.relations[index].newly_cached;
  const RelationState& relation = streamified.relations[index];
  const Number cached = relation.newly_cached;
  const Number written =
      std::max<Number>(0, Number{relation.blocks_after} - relation.blocks_before);
  const Number without_ring =
      before.reads_without_ring == 0
          ? 0
          : before.reads_without_ring + unused_look_ahead_without_ring(streamified, index);
  const Number given_up = index == 0 && now.has_heap_scan ? blocks_dirtied(streamified) : 0;
  const Number in_rings = ring * (now.rings + std::ssize(now.steps_with_direct_rings));
  const Number excess = cached - (cached_by_legacy + without_ring + written + given_up + in_rings);
  if (excess <= 0) return held();
  const bool is_from_pins = excess <= now.reads_into_a_pinned_ring;
  return violated({is_from_pins ? "pins-fill-the-ring" : "ring-bypassed",
                   fmt::format("{} blocks of {} stay cached, against {} {}, with a ring of {}{}",
                               cached, execution.relations[index], cached_by_legacy,
                               on_the_legacy_side(execution.sides), ring,
                               is_from_pins ? " that the stream's pins fill" : ""),
                   is_from_pins ? "stream" : "",
                   0,
                   {},
                   is_from_pins ? "within its pins" : "",
                   false,
                   is_from_pins});
}

Verdict judge(const Execution& execution) {
  const Run& legacy = execution.legacy.clean;
  const Run& streamified = execution.streamified.clean;
  if (!completed(legacy) || !completed(streamified)) return not_applicable(unfinished_run);
  if (execution.script.consumer_holds_pins)
    return not_applicable("the consumer's pins take buffers out of the ring");
  if (has_mark(legacy, Mark::event) || has_mark(streamified, Mark::event))
    return excused(Excuse::another_backend);
  if (streamified.had_cache_flushes) return excused(Excuse::what_is_cached);
  Verdict verdict;
  for (int index = 0; index < std::ssize(execution.relations); ++index)
    verdict += judge_relation(execution, index);
  return verdict;
}

bool is_due(const Target& target, const SideChoice& choice) {
  return choice.example_has_ring || target.some_cases_have_a_ring;
}

}  // namespace

Property property() {
  return {.name = "ring-footprint",
          .promise = "a scan with a strategy leaves at most one ring more cached than legacy",
          .judge = judge,
          .judges_clean_runs_only = true,
          .is_due = is_due};
}

}  // namespace streamcheck::properties::ring_footprint
