#include "properties/evidence/fired_faults.h"

#include "framework/schema/address.h"

namespace streamcheck::properties {

std::vector<FailedRead> failed_reads(const Case& tested, const Run& run) {
  std::vector<FailedRead> failed;
  for (const faults::Read& read : run.reads) {
    for (std::size_t index = 0; (read.fired_faults >> index) != 0; ++index) {
      if (((read.fired_faults >> index) & 1U) == 0) continue;
      const Entry& fault = tested.faults.at(index);
      if (may_fail_a_read(fault))
        failed.push_back(
            {read, index, fault.kind == "short-read" ? "mid-block-short-read" : fault.kind});
    }
  }
  return failed;
}

bool explains(const FailedRead& failed, const Run& run, const SqlError& error) {
  const std::string sqlstate = failed.kind == "eio"     ? "58030"
                               : failed.kind == "eintr" ? "XX000"
                                                        : "XX001";
  const std::string number = std::to_string(run.relations.at(failed.read.relation).file_number);
  const bool names_file = error.message.find("/" + number) != std::string::npos ||
                          error.message.find("_" + number) != std::string::npos;
  return error.sqlstate == sqlstate && names_file;
}

bool was_disrupted(const Case& tested, const Run& run) {
  return run.was_cancelled || std::ranges::any_of(run.trace, [&](const TraceRecord& record) {
           return record.mark == Mark::cut ||
                  (record.mark == Mark::event && tested.events.at(record.count).kind == "cancel");
         });
}

std::vector<const Outcome*> own_outcomes(const Execution& execution) {
  if (execution.sides.legacy_by == LegacyBy::baseline) return {&execution.streamified};
  return {&execution.streamified, &execution.legacy};
}

}  // namespace streamcheck::properties
