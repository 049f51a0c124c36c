#pragma once

#include <dlfcn.h>
#include <sys/uio.h>

#include <ctime>

#include "faults/effect.h"

namespace streamcheck::faults {

template <typename Function>
Function* next_definition(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

inline ssize_t real_preadv(int fd, const iovec* vectors, int count, off_t offset) {
  static auto* const real = next_definition<decltype(preadv)>("preadv");
  return real(fd, vectors, count, offset);
}

inline void sleep_for_delay() {
  const timespec delay{0, delay_ns};
  nanosleep(&delay, nullptr);
}

}  // namespace streamcheck::faults
