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
inline bool covers(const faults::Read& read, const Entry& fault,
                   const std::vector<std::string>& relations) {
  const Number block = fault.values.number("block");
  return block >= read.first_block && block < read.end_block && read.fork == fork_of(fault) &&
         read.relation == position_of(relations, fault.values.word("relation"));
}

inline Values address_of(const faults::Read& read, Number block,
                         const std::vector<std::string>& relations) {
  return {{"relation", relations.at(read.relation)},
          {"fork", faults::fork_names.at(static_cast<int>(read.fork))},
          {"block", block}};
}

// For an event that happens at this visit.
inline Values address_of(const TraceRecord& visit, const Target& target) {
  return {{"relation", target.relations.at(visit.relation)},
          {"block", Number{visit.block}},
          {"attempt", Number{1}}};
}

// A correct server hides any other.
inline bool may_fail_a_read(const Entry& fault) {
  return fault.kind == "short-read" ? fault.values.flag("mid_block") : fault.kind != "delay";
}

// Some releases get past it, and others raise an error.
inline bool may_be_retried(const Entry& fault) {
  return fault.kind == "eintr" || (fault.kind == "short-read" && fault.values.flag("mid_block"));
}

}  // namespace streamcheck
