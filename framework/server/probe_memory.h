#pragma once

#include <optional>

#include "framework/model/code_location.h"
#include "framework/model/outcomes/sql_error.h"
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

  // Of the first process that has crashed, innermost first, or nothing.
  [[nodiscard]] std::vector<CodeLocation> last_stack() const;
  // Asks a backend that hangs.
  [[nodiscard]] std::vector<CodeLocation> stack_of(pid_t backend) const;

  // Has a fault of the last run given this answer its cause?
  [[nodiscard]] bool has_fired_with(faults::Answer answer) const;
  // By a signal, or by a failed allocation whose caller makes that FATAL, as guc_malloc() may.
  [[nodiscard]] bool may_end_the_session(const std::optional<SqlError>& error) const;
  // In any run so far. The server's log then speaks of a full disk.
  [[nodiscard]] bool has_faked_a_full_disk() const { return plan().has_faked_a_full_disk; }

 protected:
  // Of a server that is gone, and may have been killed in the middle of anything.
  void forget_the_processes() const;

 private:
  SharedMemory<Control> control_;
  SharedMemory<faults::Plan> plan_;
  std::optional<SharedMemory<CodePages>> code_;
};

}  // namespace streamcheck
