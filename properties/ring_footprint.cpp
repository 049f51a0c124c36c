// A scan with a strategy leaves no more of the relation cached than legacy does, plus one ring.
//
// Excused: what legacy reads without a strategy, and the look-ahead of such a scan; a consumer that
// holds pins, which takes buffers out of the ring; temporary relations, which have no ring; runs
// with events; and reads that current-strategy has already refused.

#include <fmt/format.h>

#include "framework/model/property.h"
#include "properties/look_ahead.h"

namespace streamcheck::properties {
namespace {

struct RingUse {
  Number ring_blocks = 0;
  Number rings = 0;
  Number reads_without_ring = 0;
  bool pins_filled_ring = false;
  bool unjudgeable = false;
};

RingUse ring_use(const Run& run, int relation) {
  RingUse use;
  for (const TraceRecord& record : run.trace) {
    use.unjudgeable |= record.mark == Mark::event;
    if (record.relation != relation) continue;
    use.unjudgeable |= record.temporary || record.strategy_use != StrategyUse::current;
    use.ring_blocks = std::max<Number>(use.ring_blocks, record.ring_blocks);
    // A rescan may bring a new strategy.
    if (record.mark == Mark::begin || record.mark == Mark::reset) ++use.rings;
    if (record.mark == Mark::read || record.mark == Mark::visit) {
      if (record.ring_blocks == 0) use.reads_without_ring += std::max<int>(1, record.count);
      use.pins_filled_ring |= record.ring_blocks > 0 && record.pins >= record.ring_blocks;
    }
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
    for (const auto& [block, times] : unused_look_ahead(stream, relation)) unused += times;
  }
  return unused;
}

void judge(const Trial& trial, Verdict& verdict) {
  const Run& legacy = trial.legacy.clean;
  const Run& streamified = trial.streamified.clean;
  if (!completed(legacy) || !completed(streamified) || trial.script.consumer_holds_pins) return;
  for (std::size_t index = 0; index < trial.relations.size(); ++index) {
    const RingUse before = ring_use(legacy, static_cast<int>(index));
    const RingUse now = ring_use(streamified, static_cast<int>(index));
    if (before.unjudgeable || now.unjudgeable || before.ring_blocks == 0 || now.rings == 0)
      continue;

    const Number ring = std::max(before.ring_blocks, now.ring_blocks);
    const Number cached_by_legacy = legacy.relations[index].newly_cached;
    const Number cached = streamified.relations[index].newly_cached;
    const RelationState& relation = streamified.relations[index];
    const Number written =
        std::max<Number>(0, Number{relation.blocks_after} - relation.blocks_before);
    const Number without_ring =
        before.reads_without_ring == 0
            ? 0
            : before.reads_without_ring +
                  unused_look_ahead_without_ring(streamified, static_cast<int>(index));
    if (cached <= cached_by_legacy + without_ring + written + ring * now.rings) continue;
    verdict.violations.push_back(
        {now.pins_filled_ring ? "pins-fill-the-ring" : "ring-bypassed",
         fmt::format("{} blocks of {} stay cached, against {} under legacy, with a ring of {}{}",
                     cached, trial.relations[index], cached_by_legacy, ring,
                     now.pins_filled_ring ? " that the stream's pins fill" : ""),
         now.pins_filled_ring ? "stream" : ""});
  }
}

}  // namespace

Property ring_footprint() {
  return {"ring-footprint",
          "a scan with a strategy leaves at most one ring more cached than legacy", judge};
}

}  // namespace streamcheck::properties
