// PostgreSQL's module test_aio can give all reads one result, or hold one read back. These are the
// faults that come to the same.
#pragma once

#include "framework/model/outcomes/outcome.h"

namespace streamcheck {

struct Injection {
  enum Kind { short_reads, failed_reads, cancel, terminate };

  Kind kind = short_reads;
  Number blocks = 0;     // that a short read gives at most
  Values address;        // of the read that fails, or of the one that is held for a signal
  std::size_t step = 0;  // in which the signal arrives
  bool can_aim = true;   // otherwise the reads of all relations fail

  [[nodiscard]] bool is_a_signal() const { return kind == cancel || kind == terminate; }
};

// Before that release, test_aio can neither choose a relation nor hold a read.
inline constexpr int first_major_that_aims = 19;

// What does to the faulted run what the case's faults did, if anything does.
std::optional<Injection> injection_for(const Execution& execution, bool can_aim);

// Cases like this one, in which its fault meets every read of a relation.
std::vector<Case> injectable_variants_of(const Execution& execution, bool can_aim);

// What must run just before the steps, or before the one that gets the signal.
std::vector<std::string> sql_to_attach(const Injection& injection);

// An expression for the oid of one of a target's relations.
std::string relation_sql(const std::string& name);

}  // namespace streamcheck
