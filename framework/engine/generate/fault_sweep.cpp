#include "framework/engine/generate/fault_sweep.h"

#include "framework/engine/generate/call_plans.h"
#include "framework/schema/address.h"
#include "framework/schema/schema.h"

namespace streamcheck {
namespace {

std::set<Values> addresses_read(const Execution& execution) {
  std::set<Values> addresses;
  for (const faults::Read& read : execution.streamified.clean.reads) {
    for (Number block = read.first_block; block < read.end_block && !read.by_exempt_process;
         ++block) {
      addresses.insert(address_of(read, block, execution.relations));
    }
  }
  return addresses;
}

Entries every_fault_at(const Values& address, const Section& section) {
  Entries faults;
  for (const Action& kind : section.actions) {
    if (!is_of_a_read({kind.name})) continue;
    for (const bool persistent : {false, true}) {
      Entry fault{kind.name, with_defaults(kind.parameters, address)};
      fault.values["persistent"] = persistent;
      faults.push_back(fault);
      if (!fault.values.contains("mid_block")) continue;
      fault.values["mid_block"] = true;
      faults.push_back(fault);
    }
  }
  return faults;
}

}  // namespace

Entries every_single_fault(const Execution& execution, const Target& target) {
  const std::set<Values> addresses = addresses_read(execution);
  if (addresses.size() > max_swept_blocks) return {};
  const Section section = schema_of(target).faults;
  const Number last_attempt = find_named(section.actions.front().parameters, "attempt")->max;
  Entries faults;
  for (const Values& address : addresses) {
    for (Entry fault : every_fault_at(address, section)) {
      const Number attempts = std::ranges::count_if(
          execution.streamified.clean.reads,
          [&](const faults::Read& read) { return covers(read, fault, target.relations); });
      for (Number attempt = 1; attempt <= std::min(attempts, last_attempt); ++attempt) {
        fault.values["attempt"] = attempt;
        faults.push_back(fault);
      }
    }
  }
  return faults + every_call_fault(execution, target);
}

}  // namespace streamcheck
