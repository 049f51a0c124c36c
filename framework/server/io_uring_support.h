#pragma once

#include <cstdint>

namespace streamcheck {

// The kinds of fault, as faults::bit_of(), for which this kernel's io_uring lacks something.
std::uint8_t fault_kinds_without_io_uring();

}  // namespace streamcheck
