#pragma once

#include "framework/engine/pass.h"

namespace streamcheck {

struct Servers {
  const Server& tested;
  const Server* baseline = nullptr;
};

// Runs both sides of a case. Each worker thread has its own.
class Runner {
 public:
  explicit Runner(const Servers& servers);

  // Gives nothing if the case cannot be set up. A hang or a kill counts only if it happens twice.
  std::optional<Trial> run(const Case& tested, const Target& target, const Sides& sides);

  Rig& tested_rig() { return tested_; }
  Rig& legacy_rig() { return baseline_ ? *baseline_ : tested_; }
  [[nodiscard]] bool has_baseline() const { return baseline_.has_value(); }

  // A baseline may lack the case's I/O method.
  Case for_legacy(Case tested);

  StepHook before_step;

 private:
  Trial run_once(const Case& tested, const Target& target, const Sides& sides);

  Rig tested_;
  std::optional<Rig> baseline_;
};

Side legacy_side(const Sides& sides);
Side streamified_side(const Sides& sides, const Case& tested);

}  // namespace streamcheck
