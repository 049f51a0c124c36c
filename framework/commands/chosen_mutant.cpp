#include "framework/commands/chosen_mutant.h"

#include <fmt/core.h>

#include "framework/model/errors.h"
#include "framework/model/names.h"
#include "targets/all.h"

namespace streamcheck {

std::string checked_mutant(const std::string& name) {
  if (name.empty() || name == "none") return "";
  if (target_of_mutant(name) != nullptr || name == recreate_stream_fix || name == abandon_reads_fix)
    return name;
  throw CannotTest(fmt::format("there is no mutant `{}`", name),
                   "Use a name from `streamcheck list`, or `--mutant none`.");
}

const Target* target_of_mutant(const std::string& name) {
  for (const Target& target : all_targets()) {
    if (find_named(target.mutants, name) != nullptr) return &target;
  }
  return nullptr;
}

bool is_bundled_mutant(const std::string& name) {
  const Target* target = target_of_mutant(name);
  return target != nullptr && find_named(target->mutants, name)->place == MutantPlace::bundled;
}

void require_target_of_mutant(const std::string& mutant, const Targets& targets) {
  const Target* target = target_of_mutant(mutant);
  if (!is_bundled_mutant(mutant) || std::ranges::count(targets, target) > 0) return;
  throw CannotTest(fmt::format("the mutant {} is a bug of {}", mutant, target->name),
                   "Name that target, or no target.");
}

void require_mutant_in_use(const std::string& mutant, const Target& target,
                           const SideChoice& choice) {
  if (!is_bundled_mutant(mutant) || target_of_mutant(mutant) != &target) return;
  if (choice.skipped.empty() && choice.sides.streamified_by == StreamifiedBy::bundled) return;
  throw CannotTest(
      fmt::format("the mutant {} lives in the bundled implementation of {}, which is not used here",
                  mutant, target.name),
      "Use an install that does not stream this path itself, such as --pg 18.6, and no "
      "--baseline.");
}

}  // namespace streamcheck
