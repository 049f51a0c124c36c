#pragma once

#include <mutex>

#include "framework/server/server_environment.h"

namespace streamcheck {

// Data folders that are as the template is. A cluster changes few of its thousand files, so mending
// a used folder is much quicker than a new copy.
class TemplateCopies {
 public:
  explicit TemplateCopies(const ServerEnvironment& environment) : environment_(environment) {}

  std::filesystem::path take();
  // Once its postmaster has gone.
  void give_back(const std::filesystem::path& folder);

 private:
  const ServerEnvironment& environment_;
  std::mutex mutex_;
  std::vector<std::filesystem::path> used_;
};

}  // namespace streamcheck
