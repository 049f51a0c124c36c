#pragma once

#include "framework/model/outcomes/outcome.h"
#include "framework/model/verdicts/finding.h"

namespace streamcheck {

// A case, and where it comes from, which decides how it is recorded.
struct SourcedCase {
  Case tested;
  const SavedCase* saved = nullptr;  // null for a generated one
  bool from_corpus = false;          // then it is in no target's tally
  bool keeps_its_file = false;       // its findings point there, and are neither saved nor shrunk
  Number least_plans = 0;            // of faults, whatever they cost
  bool is_rare = false;              // one of those that its target has written out
  const Case* varied_from = nullptr;

  // Of a case that differs from an earlier one only in its faults and its schedule.
  const Execution* planned_for = nullptr;
  bool reuses_clean_runs = false;  // of that one, unless a writer makes another script
  bool is_spare = false;           // beyond the plans that the earlier case was worth
  bool faults_legacy = true;
  bool counts_as_a_case = true;
  bool counts_as_concurrent = true;  // unless that earlier case has been counted so
};

}  // namespace streamcheck
