#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <utility>

#include "framework/model/errors.h"

namespace streamcheck {

// Passes a system call's result on, or throws if it failed.
template <typename Result>
Result or_throw(Result result, std::string_view what) {
  if (result >= 0) return result;
  throw CannotTest(fmt::format("cannot {}: {}", what, std::strerror(errno)),
                   "Check permissions, free space and resource limits.");
}

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (fd_ >= 0) close(fd_);
  }

  [[nodiscard]] int get() const { return fd_; }

 private:
  int fd_ = -1;
};

}  // namespace streamcheck
