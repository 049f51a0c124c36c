#pragma once

#include "framework/model/cases/target.h"
#include "framework/model/verdicts/finding.h"

namespace streamcheck {

// Its settings, SQL and faults, for a reader who does not have streamcheck.
Recipe case_in_words(const Case& tested, const Target& target, const Failure& failure);

}  // namespace streamcheck
