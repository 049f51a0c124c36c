#pragma once

#include <filesystem>
#include <optional>

#include "framework/server/process.h"

namespace streamcheck {

// A private temporary folder that goes away however the driver ends.
//
// A janitor process waits on a pipe and then removes the folder. The driver and every server
// process hold the other end, so it wakes once the last of them is gone.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  // To be inherited by every process that works in the folder.
  [[nodiscard]] int lease_fd() const { return lease_.get(); }

 private:
  std::filesystem::path path_;
  Descriptor lease_;
  std::optional<Process> janitor_;
};

}  // namespace streamcheck
