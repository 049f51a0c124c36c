#pragma once

#include "framework/model/verdicts/judgement.h"

namespace streamcheck {

// As much of the installs as decides which upstream bugs they have.
struct Builds {
  Release tested;
  bool has_assertions = false;
  std::optional<Release> baseline;
  bool baseline_has_assertions = false;
};

// The corpus's upstream bugs that these builds should have.
class KnownBugs {
 public:
  KnownBugs() = default;
  KnownBugs(const std::vector<SavedCase>& corpus, const Builds& builds);

  // Those that the baseline should have, when it is judged by itself.
  [[nodiscard]] KnownBugs of_baseline() const;

  // Gives a known bug's signature to the failures that its trigger may have caused.
  void claim_failures(const Execution& execution, Judgement& judgement) const;
  // Notes which of the failures are known. A signature is enough only where it says what is wrong.
  void recognise(Judgement& judgement) const;

  // Should this saved case have shown its known bug, and did not?
  [[nodiscard]] bool no_longer_reproduces(const SavedCase& saved, const Judgement& judgement) const;

  [[nodiscard]] const KnownBug* with_signature(const std::string& signature) const;

 private:
  std::vector<KnownBug> expected_;
  std::vector<KnownBug> expected_of_baseline_;
  std::optional<Release> baseline_;
};

}  // namespace streamcheck
