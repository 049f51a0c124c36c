#include "framework/engine/sweep.h"

#include "framework/model/names.h"
#include "framework/model/schema.h"

namespace streamcheck {
namespace {

std::set<Values> addresses_read(const Trial& trial) {
  std::set<Values> addresses;
  for (const faults::Read& read : trial.streamified.clean.reads) {
    for (Number block = read.first_block; block < read.end_block && !read.by_exempt_process;
         ++block) {
      addresses.insert({{"relation", trial.relations.at(read.relation)},
                        {"fork", faults::fork_names[static_cast<int>(read.fork)]},
                        {"block", block}});
    }
  }
  return addresses;
}

Entries every_fault_at(const Values& address, const Section& section) {
  Entries faults;
  for (const Action& kind : section.actions) {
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

// A cut at the very end of a read changes nothing, so attempts are counted and not only firings.
bool has_later_attempt(const Examined& examined, const Entry& fault, const Target& target) {
  if (!examined.trial || !examined.trial->streamified.faulted) return false;
  const auto attempts =
      std::ranges::count_if(examined.trial->streamified.clean.reads,
                            [&](const faults::Read& read) { return covers(read, fault, target); });
  return attempts > fault.values.number("attempt");
}

}  // namespace

void sweep(Examiner& examiner, const Trial& trial, const Target& target,
           const std::function<bool()>& must_stop) {
  const std::set<Values> addresses = addresses_read(trial);
  if (addresses.size() > max_swept_blocks) return;
  const Section section = schema_of(target).faults;
  const Number last_attempt = find_named(section.actions.front().parameters, "attempt")->max;
  Case tested = trial.tested;
  for (const Values& address : addresses) {
    for (Entry fault : every_fault_at(address, section)) {
      for (Number attempt = 1; attempt <= last_attempt; ++attempt) {
        if (must_stop()) return;
        fault.values["attempt"] = attempt;
        tested.faults = {fault};
        if (!has_later_attempt(examiner.examine_generated(tested, target), fault, target)) break;
      }
    }
  }
}

}  // namespace streamcheck
