// Turns the names on a command line and in case files into targets, mutants and properties.
#pragma once

#include <list>
#include <mutex>

#include "framework/commands/options.h"
#include "framework/model/cases/target.h"
#include "framework/model/verdicts/property.h"

namespace streamcheck {

// Owns the targets that are written in SQL, so it outlives whatever runs them.
class Catalog {
 public:
  // The named ones; else none for --tests without a patch; else the mutant's; else all that are
  // built in.
  Targets chosen_targets(const Options& options);

  const Target& from_sql(const std::string& text, const std::string& file);
  const Target& target_of(const Case& tested);
  TargetLookup lookup() {
    return [this](const Case& tested) -> const Target& { return target_of(tested); };
  }

  // A folder stands for the case files in and below it.
  std::vector<SavedCase> load_cases(const std::vector<std::string>& paths);
  std::vector<SavedCase> load_corpus();

 private:
  const Target& named(const std::string& name);

  const Target& from_sql_file(const std::string& file);

  std::mutex mutex_;
  std::list<Target> sql_targets_;
};

Properties chosen_properties(const Options& options);

}  // namespace streamcheck
