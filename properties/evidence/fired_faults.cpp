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
        failed.push_back({read, index,
                          ends_inside_a_block(fault) ? "mid-block-short-read" : fault.kind,
                          variant_of(fault).sqlstate});
    }
  }
  return failed;
}

namespace {

bool names_the_file(const SqlError& error, std::uint32_t file_number) {
  const std::string number = std::to_string(file_number);
  return error.message.find("/" + number) != std::string::npos ||
         error.message.find("_" + number) != std::string::npos;
}

}  // namespace

bool explains(const FailedRead& failed, const Run& run, const SqlError& error) {
  return error.sqlstate == failed.sqlstate &&
         names_the_file(error, run.relations.at(failed.read.relation).file_number);
}

bool explains(const FailedCall& failed, const Run& run, const SqlError& error) {
  const faults::Answer answer = row_of(failed.kind).answer;
  // The driver has checked that the fault allows a recovery.
  if (run.has_recovered || failed.struck.is_worded_by_its_caller ||
      (failed.struck.is_elsewhere && answer != faults::Answer::nothing))
    return true;
  return error.sqlstate == failed.sqlstate && (answer != faults::Answer::error_naming_the_file ||
                                               names_the_file(error, failed.struck.file_number));
}

std::vector<FailedCall> calls_that_may_fail(const Run& run) {
  std::vector<FailedCall> calls = run.failed_calls;
  std::erase_if(calls, [](const FailedCall& call) {
    return row_of(call.kind).answer == faults::Answer::nothing;
  });
  return calls;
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
