// PostgreSQL's module test_aio can give every read of a cluster one result. These are the faults
// that come to the same.
#pragma once

#include "framework/model/outcomes/outcome.h"

namespace streamcheck {

struct Injection {
  Number blocks = 0;  // that a read gives at most; with 0 it fails with EIO
};

// What does to the faulted run's reads what the case's faults did, if anything does.
std::optional<Injection> injection_for(const Execution& execution);

// Cases like this one, in which its fault meets every read.
std::vector<Case> injectable_variants_of(const Execution& execution);

}  // namespace streamcheck
