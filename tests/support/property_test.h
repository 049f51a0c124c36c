#pragma once

#include "framework/evidence/runs.h"
#include "tests/support/outcomes.h"

namespace streamcheck {

// A plain execution, for a test to change, and one property's verdict on it.
class PropertyTest : public testing::Test {
 protected:
  explicit PropertyTest(std::string property) : property_(std::move(property)) {}

  [[nodiscard]] std::string verdict() const { return verdict_of(property_, execution); }
  [[nodiscard]] std::string verdict(const StreamTrace& trace) const {
    return verdict_of(property_, trace);
  }

  Execution execution = plain_execution();
  Script& script = execution.script;
  streamcheck::Run& legacy = execution.legacy.clean;
  streamcheck::Run& streamified = execution.streamified.clean;

 private:
  std::string property_;
};

}  // namespace streamcheck
