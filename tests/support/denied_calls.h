#pragma once

#include <cstdint>
#include <functional>

namespace streamcheck {

// A system call that fails with `error` whenever one argument has all of these bits.
struct DeniedCall {
  long number;
  int error;
  int argument = 0;
  std::uint32_t bits = 0;
};

// The denial holds for a new thread that runs `body`, and for every process that it starts.
void with_denied(const DeniedCall& call, const std::function<void()>& body);

}  // namespace streamcheck
