#pragma once

#include "faults/kinds.h"

namespace streamcheck {

// The kinds of fault, as faults::bit_of(), for which this kernel's io_uring lacks something.
faults::KindSet fault_kinds_without_io_uring();

}  // namespace streamcheck
