// Brings a case's session back after a fault that may have ended it, or the whole server.
#pragma once

#include "framework/engine/execute/single_run.h"

namespace streamcheck {

class FaultAftermath {
 public:
  // Before the steps of a faulted run.
  FaultAftermath(ReusedCluster& reused, const RunInput& input, Run& run);

  // Gives false unless a fault that has fired allows this crash or hang.
  bool recover_from(const CrashOrHang& crash_or_hang);
  // After steps that have not lost the server.
  void replace_a_terminated_session();

  // It shows whether the backend exits cleanly.
  static void end_the_session(ReusedCluster& reused);

 private:
  void end_with(const SqlError& error);
  void open_a_session_like_the_last();

  ReusedCluster& reused_;
  const RunInput& input_;
  Run& run_;
  bool has_temporary_objects_ = false;
  bool has_unlogged_relations_ = false;
};

}  // namespace streamcheck
