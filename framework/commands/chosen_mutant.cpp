#include "framework/commands/chosen_mutant.h"

#include <fmt/core.h>

#include <sstream>

#include "framework/model/errors.h"
#include "framework/model/names.h"
#include "targets/all.h"

namespace streamcheck {
namespace {

std::vector<std::string> mutants_in(const std::string& names) {
  std::vector<std::string> mutants;
  std::istringstream list(names);
  for (std::string name; std::getline(list, name, ',');) mutants.push_back(name);
  return mutants;
}

const Target* owner_of(const std::string& mutant) {
  for (const Target& target : all_targets()) {
    if (find_named(target.mutants, mutant) != nullptr) return &target;
  }
  return nullptr;
}

std::vector<std::string> bundled_mutants_in(const std::string& names) {
  std::vector<std::string> mutants = mutants_in(names);
  std::erase_if(mutants, [](const std::string& name) {
    const Target* target = owner_of(name);
    return target == nullptr || find_named(target->mutants, name)->place != MutantPlace::bundled;
  });
  return mutants;
}

}  // namespace

std::string checked_mutant(const std::string& names) {
  if (names == "none") return "";
  for (const std::string& name : mutants_in(names)) {
    if (owner_of(name) != nullptr || name == recreate_stream_fix || name == abandon_reads_fix)
      continue;
    throw CannotTest(fmt::format("there is no mutant `{}`", name),
                     "Use a name from `streamcheck list`, or `--mutant none`.");
  }
  if (names.size() < Name().size()) return names;
  throw CannotTest(
      fmt::format("the mutants' names have more than {} characters", Name().size() - 1),
      "Give fewer at once.");
}

Targets targets_of_mutant(const std::string& names) {
  Targets targets;
  for (const std::string& name : mutants_in(names)) {
    const Target* target = owner_of(name);
    if (target != nullptr && std::ranges::count(targets, target) == 0) targets.push_back(target);
  }
  return targets;
}

bool is_bundled_mutant(const std::string& names) {
  return !bundled_mutants_in(names).empty();
}

void require_target_of_mutant(const std::string& names, const Targets& targets) {
  for (const std::string& mutant : bundled_mutants_in(names)) {
    if (std::ranges::count(targets, owner_of(mutant)) > 0) continue;
    throw CannotTest(fmt::format("the mutant {} is a bug of {}", mutant, owner_of(mutant)->name),
                     "Name that target, or no target.");
  }
}

void require_mutant_in_use(const std::string& names, const Target& target,
                           const SideChoice& choice) {
  if (choice.skipped.empty() && choice.sides.streamified_by == StreamifiedBy::bundled) return;
  for (const std::string& mutant : bundled_mutants_in(names)) {
    if (owner_of(mutant) != &target) continue;
    throw CannotTest(
        fmt::format(
            "the mutant {} lives in the bundled implementation of {}, which is not used here",
            mutant, target.name),
        "Use an install that does not stream this path itself, such as --pg 18.6, and no "
        "--baseline.");
  }
}

}  // namespace streamcheck
