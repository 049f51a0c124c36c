// `replay --sql` and `replay --tap`.
#pragma once

#include "framework/engine/execute/executor.h"
#include "framework/engine/judge/judge.h"

namespace streamcheck {

struct ReplayedCase {
  const SavedCase& saved;
  const Target& target;
  const JudgedCase& judged;
  const Judge& judge;
  Executor& executor;
};

struct Export {
  std::string text;  // the script or, if there is none, the case in words
  std::optional<Problem> refusal;
};

// Throws CannotTest if the case does not fail.
Export export_case(const ReplayedCase& replayed, bool as_tap);

}  // namespace streamcheck
