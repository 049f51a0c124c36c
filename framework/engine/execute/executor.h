#pragma once

#include "framework/engine/execute/single_run.h"

namespace streamcheck {

struct Servers {
  const Server& tested;
  const Server* baseline = nullptr;
};

// Runs both sides of a case. Each worker thread has its own.
class Executor {
 public:
  explicit Executor(const Servers& servers);

  // Gives nothing if the case cannot be set up. A hang or a kill counts only if it happens twice.
  // `options` apply to the build under test.
  std::optional<Execution> execute(const Case& tested, const Target& target, const Sides& sides,
                                   const RunOptions& options = {});

  ReusedCluster& tested_cluster() { return tested_; }
  ReusedCluster& legacy_cluster() { return baseline_ ? *baseline_ : tested_; }
  [[nodiscard]] bool has_baseline() const { return baseline_.has_value(); }

  // A baseline may lack the case's I/O method.
  Case for_legacy(Case tested);

 private:
  Execution execute_once(const Case& tested, const Target& target, const Sides& sides,
                         const RunOptions& options);

  ReusedCluster tested_;
  std::optional<ReusedCluster> baseline_;
};

Side legacy_side(const Sides& sides);
Side streamified_side(const Sides& sides, const Case& tested);

}  // namespace streamcheck
