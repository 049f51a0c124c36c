#include "framework/probe/watch/meetings.h"

#include "framework/probe/driver_link.h"

namespace streamcheck::probe {

bool record_meeting(std::int8_t relation, BlockNumber first, int count) {
  if (!plan->holds.every_read) return false;
  const faults::Read* met = nullptr;
  for (const faults::HeldRead& slot : plan->holds.used_slots()) {
    if (slot.state == faults::HeldRead::held && slot.read.overlaps(relation, first, count) &&
        (met == nullptr || slot.read.first_block < met->first_block))
      met = &slot.read;
  }
  if (met == nullptr) return false;
  TraceRecord record{};
  record.mark = Mark::meet;
  record.relation = relation;
  record.block = std::max(first, met->first_block);
  record.count = std::int16_t{met->actor};
  log_record(record);
  return record.count != actor_of(MyProc);
}

}  // namespace streamcheck::probe
