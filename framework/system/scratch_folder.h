#pragma once

#include <filesystem>
#include <optional>

#include "framework/system/process.h"

namespace streamcheck {

// A private temporary folder that goes away however the driver ends.
//
// A shell waits on a pipe and then removes the folder. The driver and every server
// process hold the other end, so it wakes once the last of them is gone.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  // To be inherited by every process that works in the folder.
  [[nodiscard]] int lease_fd() const { return lease_.get(); }

 private:
  std::filesystem::path path_;
  Descriptor lease_;
  std::optional<Process> remover_;
};

}  // namespace streamcheck
