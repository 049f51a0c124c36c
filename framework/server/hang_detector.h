// Tells a stuck backend from a slow one, and either from a loaded machine.
//
// Only the server's own time counts: the CPU time that it uses, and the time in which all of its
// processes sleep. Waiting for a core or a disk, or being suspended, costs it nothing.
#pragma once

#include "framework/model/outcomes/outcome.h"
#include "framework/system/process_activity.h"

namespace streamcheck {

inline constexpr std::chrono::seconds default_statement_limit{20};

struct StatementLimits {
  Seconds in_all = default_statement_limit;
  Seconds without_progress = Seconds::max();
  std::size_t result_bytes = std::size_t{256} << 20U;
};

class HangDetector {
 public:
  static constexpr std::chrono::milliseconds interval{200};

  struct Sample {
    Seconds since_last;
    ProcessActivity activity;
    std::uint64_t progress;  // grows with each block that is asked for and each row that arrives
    WaitReport wait;
  };

  explicit HangDetector(const StatementLimits& limits) : limits_(limits) {}

  // Gives the hang once there is one.
  std::optional<CrashOrHang> take(const Sample& sample);

 private:
  StatementLimits limits_;
  std::optional<Sample> last_;
  Seconds watched_{};
  Seconds own_{};
  Seconds own_without_progress_{};
};

}  // namespace streamcheck
