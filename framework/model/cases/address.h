// Where a case's faults and events point, in the terms that the probe and the fault library use.
#pragma once

#include "framework/model/cases/target.h"
#include "framework/model/names.h"

namespace streamcheck {

inline std::int8_t relation_index(const Target& target, const std::string& name) {
  return static_cast<std::int8_t>(position_of(target.relations, name));
}

inline faults::Fork fork_of(const Entry& fault) {
  return static_cast<faults::Fork>(position_of(faults::fork_names, fault.values.word("fork")));
}

// Does the read include the block that the fault is addressed to?
inline bool covers(const faults::Read& read, const Entry& fault, const Target& target) {
  const Number block = fault.values.number("block");
  return read.relation == relation_index(target, fault.values.word("relation")) &&
         read.fork == fork_of(fault) && block >= read.first_block && block < read.end_block;
}

}  // namespace streamcheck
