#include "framework/cli/chosen_mutant.h"

#include "framework/model/names.h"
#include "targets/all.h"

namespace streamcheck {

std::string checked_mutant(const std::string& name) {
  if (name.empty() || name == "none") return "";
  if (home_of_mutant(name) != nullptr || name == recreate_stream_fix) return name;
  throw CannotTest(fmt::format("there is no mutant `{}`", name),
                   "Use a name from `streamcheck list`, or `--mutant none`.");
}

const Target* home_of_mutant(const std::string& name) {
  for (const Target& target : all_targets()) {
    if (find_named(target.mutants, name) != nullptr) return &target;
  }
  return nullptr;
}

bool is_bundled_mutant(const std::string& name) {
  const Target* home = home_of_mutant(name);
  return home != nullptr && find_named(home->mutants, name)->home == MutantHome::bundled;
}

void require_mutant_in_play(const std::string& mutant, const Targets& targets, Testbed& testbed,
                            Runner& runner) {
  if (!is_bundled_mutant(mutant)) return;
  const Target* home = home_of_mutant(mutant);
  if (std::ranges::count(targets, home) == 0) {
    throw CannotTest(fmt::format("the mutant {} is a bug of {}", mutant, home->name),
                     "Name that target, or no target.");
  }
  const std::optional<Sides> sides = testbed.sides_of(*home, runner);
  if (sides && sides->streamified_by == StreamifiedBy::bundled) return;
  throw CannotTest(
      fmt::format("the mutant {} lives in the bundled implementation of {}, which is not used here",
                  mutant, home->name),
      "Use an install that does not stream this path itself, such as --pg 18.6, and no "
      "--baseline.");
}

}  // namespace streamcheck
