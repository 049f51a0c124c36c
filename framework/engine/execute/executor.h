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
  std::optional<Execution> execute(const Case& tested, const Target& target, const Sides& sides,
                                   const RunOptions& options = {});

  // The same for a case that differs from `earlier` only in its faults and in actors that do not
  // write, so that its clean runs serve.
  std::optional<Execution> execute_with_faults(const Case& tested, const Target& target,
                                               const Execution& earlier, bool faults_legacy,
                                               RunOptions options = {});

  // With the baseline as the build under test, against its own reference reader. If `like`
  // reuses its clean runs, so does this.
  std::optional<Execution> execute_on_baseline(const Execution& like, const Target& target,
                                               const RunOptions& options);

  // Where the time has gone since the last call.
  PhaseSeconds take_phases();

  ReusedCluster& tested_cluster() { return tested_; }
  ReusedCluster& legacy_cluster() { return baseline_ ? *baseline_ : tested_; }
  [[nodiscard]] bool has_baseline() const { return baseline_.has_value(); }

  // A baseline may lack the case's I/O method.
  Case for_legacy(Case tested);

  Number segment_blocks();

 private:
  Script script_of(Case tested, const Target& target);

  // Gives false if the case cannot be set up.
  bool make_runs(Execution& execution, const Target& target, ReusedCluster& under_test,
                 bool faults_legacy, const RunOptions& options);

  ReusedCluster tested_;
  std::optional<ReusedCluster> baseline_;
  std::optional<Execution> last_on_baseline_;
};

Side legacy_side(const Sides& sides);
Side streamified_side(const Sides& sides, const Case& tested);

}  // namespace streamcheck
