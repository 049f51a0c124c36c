// Where a case's faults and events point, in the terms that the probe and the fault library use.
#pragma once

#include "framework/model/cases/target.h"
#include "framework/model/names.h"

namespace streamcheck {

inline std::int8_t relation_index(const Target& target, const std::string& name) {
  return static_cast<std::int8_t>(position_of(target.relations, name));
}

inline faults::Kind kind_of(const Entry& fault) {
  const auto is_it = [&](const faults::KindRow& row) { return fault.kind == row.name; };
  return static_cast<faults::Kind>(std::ranges::find_if(faults::kinds, is_it) -
                                   faults::kinds.begin());
}

inline const faults::KindRow& row_of(const Entry& fault) {
  return row_of(kind_of(fault));
}

inline std::uint8_t variant_number_of(const Entry& fault) {
  std::uint8_t number = 0;
  while (fault.values.contains("how") &&
         fault.values.word("how") != row_of(fault).variants.at(number).name)
    ++number;
  return number;
}

inline const faults::Variant& variant_of(const Entry& fault) {
  return row_of(fault).variants.at(variant_number_of(fault));
}

inline bool is_of_a_read(const Entry& fault) {
  return row_of(fault).site == faults::Site::read;
}

inline bool ends_inside_a_block(const Entry& fault) {
  return fault.values.contains("mid_block") && fault.values.flag("mid_block");
}

inline faults::Fork fork_of(const Entry& fault) {
  return static_cast<faults::Fork>(position_of(faults::fork_names, fault.values.word("fork")));
}

// Does the read include the block that the fault is addressed to?
inline bool covers(const faults::Read& read, const Entry& fault,
                   const std::vector<std::string>& relations) {
  if (!is_of_a_read(fault)) return false;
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
  return is_of_a_read(fault) &&
         (row_of(fault).answer != faults::Answer::nothing || ends_inside_a_block(fault));
}

inline bool may_end_the_steps(const Entry& fault) {
  return row_of(fault).answer != faults::Answer::nothing || may_fail_a_read(fault);
}

inline constexpr Number max_failing_tries = 16;

// Steps that fail are tried again, and the fault is there for this many of their tries.
inline Number tries_struck_by(const Entry& fault) {
  return fault.values.number_or("tries", 1);
}

inline bool may_fail_several_tries(const Entry& fault) {
  return may_fail_a_read(fault) || row_of(fault).site == faults::Site::open;
}

inline bool has_faults_in_try(Number try_number, const Case& tested) {
  return std::ranges::any_of(
      tested.faults, [&](const Entry& fault) { return tries_struck_by(fault) >= try_number; });
}

// Some releases get past it, and others raise an error.
inline bool may_be_retried(const Entry& fault) {
  return kind_of(fault) == faults::Kind::eintr || ends_inside_a_block(fault);
}

}  // namespace streamcheck
