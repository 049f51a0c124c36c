#pragma once

#include <sys/mman.h>

#include <cstdlib>

namespace streamcheck::probe {

// Maps the shared memory whose descriptor the driver named in an environment variable. Gives null
// in a process that the driver did not start.
template <typename Shared>
Shared* map_inherited(const char* fd_variable) {
  const char* fd_text = std::getenv(fd_variable);
  if (fd_text == nullptr) return nullptr;
  const auto fd = static_cast<int>(std::strtol(fd_text, nullptr, 10));
  void* memory = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  return memory == MAP_FAILED ? nullptr : static_cast<Shared*>(memory);
}

}  // namespace streamcheck::probe
