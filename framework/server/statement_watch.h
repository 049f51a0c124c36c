#pragma once

#include "framework/server/cluster.h"
#include "framework/server/hang_detector.h"

namespace streamcheck {

// Holds one statement to its limits of time and size.
class StatementWatch {
 public:
  StatementWatch(Cluster& cluster, Session session, const StatementLimits& limits)
      : cluster_(&cluster), session_(session), limits_(limits), detector_(limits) {}

  // To be called every few milliseconds. Gives the hang or the runaway once there is one.
  std::optional<CrashOrHang> check(std::size_t bytes_received);

 private:
  Cluster* cluster_;
  Session session_;
  StatementLimits limits_;
  HangDetector detector_;
  Stopwatch since_sample_;
};

}  // namespace streamcheck
