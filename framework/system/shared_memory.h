#pragma once

#include <sys/mman.h>

#include "framework/system/descriptor.h"

namespace streamcheck {

// Zeroed memory with no name in any file system. Only a process that inherits the descriptor can
// reach it, and it is gone with the last of them.
template <typename Shared>
class SharedMemory {
 public:
  SharedMemory()
      : descriptor_(or_throw(memfd_create("streamcheck", MFD_CLOEXEC), "make shared memory")) {
    or_throw(ftruncate(fd(), sizeof(Shared)), "size shared memory");
    void* memory = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED, fd(), 0);
    or_throw(memory == MAP_FAILED ? -1 : 0, "map shared memory");
    shared_ = static_cast<Shared*>(memory);
  }
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory() { munmap(shared_, sizeof(Shared)); }

  [[nodiscard]] int fd() const { return descriptor_.get(); }
  Shared& operator*() const { return *shared_; }

 private:
  Descriptor descriptor_;
  Shared* shared_ = nullptr;
};

}  // namespace streamcheck
