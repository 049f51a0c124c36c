// Blocks added during the operation are visited where the legacy code must visit them.
//
// Excused: growth that may have come after the path's last look at the size. Where an event races,
// the two sides may grow differently, and only the target's own list of blocks counts.

#include <fmt/format.h>

#include "properties/comparison.h"

namespace streamcheck::properties {
namespace {

// A block that is read without the stream may be read after the scan, as a metapage is.
bool grew_while_on_the_path(const Run& run) {
  bool after_hand_over = false;
  for (const TraceRecord& record : run.trace) {
    if (record.mark != Mark::event) {
      after_hand_over = record.mark == Mark::hand_over;
    } else if (!after_hand_over || record.overlapped || record.relation != 0) {
      return false;
    }
  }
  return true;
}

void judge(const Trial& trial, Verdict& verdict) {
  const Run& legacy = trial.legacy.clean;
  const Run& run = trial.streamified.clean;
  if (!completed(run) || run.relations.front().blocks_after <= run.relations.front().blocks_before)
    return;

  std::set<Number> due;
  if (grew_while_on_the_path(run)) {
    for (const std::string& block : run.must_visit) due.insert(std::stoll(block));
  }
  if (completed(legacy) && !trial.sides.majors_differ &&
      physically_comparable(trial.script, legacy, run))
    due.merge(visited_blocks(legacy));

  const std::set<Number> seen = visited_blocks(run);
  const Number size_before = run.relations.front().blocks_before;
  const auto missed = std::find_if(due.lower_bound(size_before), due.end(),
                                   [&](Number block) { return !seen.contains(block); });
  if (missed == due.end()) return;
  verdict.violations.push_back(
      {"new-block-missed",
       fmt::format("{} grew from {} to {} blocks, and block {} was never visited",
                   trial.relations.front(), size_before, run.relations.front().blocks_after,
                   *missed)});
}

}  // namespace

Property sees_growth() {
  return {"sees-growth",
          "blocks added during the operation are visited where legacy must visit them", judge};
}

}  // namespace streamcheck::properties
