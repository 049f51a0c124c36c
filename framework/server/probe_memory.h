#pragma once

#include <optional>

#include "framework/model/patch.h"
#include "framework/model/shared_with_probe/control.h"
#include "framework/system/shared_memory.h"

namespace streamcheck {

// What the driver shares with the processes of one server.
class ProbeMemory {
 public:
  explicit ProbeMemory(const Patch* patch);

  [[nodiscard]] Control& control() const { return *control_; }
  [[nodiscard]] faults::Plan& plan() const { return *plan_; }
  // Null without a patch.
  [[nodiscard]] CodePages* code() const { return code_ ? &**code_ : nullptr; }

  // In the order of memory_fd_variables.
  [[nodiscard]] std::vector<int> descriptors() const;

 private:
  SharedMemory<Control> control_;
  SharedMemory<faults::Plan> plan_;
  std::optional<SharedMemory<CodePages>> code_;
};

}  // namespace streamcheck
