#pragma once

#include <unistd.h>

#include <string_view>
#include <utility>

#include "framework/model/errors.h"

namespace streamcheck {

// Throws CannotTest, with errno's text.
[[noreturn]] void refuse_failed_call(std::string_view what);

// Passes a system call's result on, or throws if it failed.
template <typename Result>
Result or_throw(Result result, std::string_view what) {
  if (result < 0) refuse_failed_call(what);
  return result;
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
