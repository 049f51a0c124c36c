#pragma once

#include "framework/engine/testbed.h"

namespace streamcheck {

struct Examined {
  std::optional<Trial> trial;
  Judgement judgement;
};

// Takes one case all the way: run, judge, count and, for a new finding, save and shrink.
class Examiner {
 public:
  Examiner(Testbed& testbed, Runner& runner) : testbed_(testbed), runner_(runner) {}

  Examined examine_generated(const Case& tested, const Target& target);

  // Its findings point at its file, and are not shrunk.
  Examined examine_saved(const SavedCase& saved, const Target& target, bool from_corpus);

  // Leaves no mark on the summary.
  Examined try_case(const Case& tested, const Target& target);

  // For a finding that the ledger already has.
  void shrink_and_confirm(Finding finding, const Target& target);

 private:
  Finding finding_of(const Failure& failure, const Case& tested, const Target& target);
  void pursue(const Judgement& judgement, const Case& tested, const Target& target);
  void stop_if_it_fails_the_run(const Finding& finding);

  Testbed& testbed_;
  Runner& runner_;
};

}  // namespace streamcheck
