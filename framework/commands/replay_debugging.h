// What `replay` can do with a case besides judging it.
#pragma once

#include "framework/engine/execute/executor.h"
#include "framework/model/verdicts/judgement.h"

namespace streamcheck {

// The one that the file records, if the case still has it; else its first, or null.
const Failure* failure_of_interest(const SavedCase& saved, const Judgement& judgement);

// --wait: runs the case once more, and holds the backend before the failing step.
void replay_under_debugger(const SavedCase& saved, const Target& target, const JudgedCase& judged,
                           Executor& executor);

}  // namespace streamcheck
