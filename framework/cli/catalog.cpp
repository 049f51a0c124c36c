#include "framework/cli/catalog.h"

#include <fmt/format.h>

#include "framework/model/case_file.h"
#include "framework/model/errors.h"
#include "framework/model/files.h"
#include "framework/model/names.h"
#include "framework/server/locations.h"
#include "properties/all.h"
#include "targets/all.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> case_files_at(const fs::path& path) {
  std::error_code reported_by_the_read;
  if (!fs::is_directory(path, reported_by_the_read)) return {path};
  std::set<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(path)) {
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (entry.path().extension() == ".toml" && !hidden) files.insert(entry.path());
  }
  if (files.empty()) {
    throw CannotTest(fmt::format("{} holds no case file", path.string()),
                     "Give .toml files, or a folder that has some.");
  }
  return files;
}

}  // namespace

const Target& Catalog::named(const std::string& name) {
  if (const Target* target = find_named(all_targets(), name)) return *target;
  throw CannotTest(fmt::format("there is no target `{}`", name),
                   fmt::format("Use a .sql file or one of: {}.", joined_names(all_targets())));
}

Targets Catalog::chosen_targets(const Options& options) {
  Targets targets;
  for (const std::string& name : options.operands) {
    const Target* target = &named(name);
    if (std::ranges::count(targets, target) == 0) targets.push_back(target);
  }
  if (!targets.empty()) return targets;
  if (const Target* home = home_of_mutant(options.mutant.value_or(""))) return {home};
  for (const Target& target : all_targets()) targets.push_back(&target);
  return targets;
}

const Target& Catalog::target_of(const Case& tested) {
  return named(tested.target);
}

std::vector<SavedCase> Catalog::load_cases(const std::vector<std::string>& paths) {
  const TargetLookup lookup = [this](const Case& tested) -> const Target& {
    return target_of(tested);
  };
  std::vector<SavedCase> cases;
  for (const std::string& path : paths) {
    for (const fs::path& file : case_files_at(path))
      cases.push_back(parse_case(read_input_file(file), file, lookup));
  }
  return cases;
}

std::vector<SavedCase> Catalog::load_corpus() {
  return load_cases({fs::weakly_canonical(data_folder() / "corpus")});
}

const Target* home_of_mutant(const std::string& name) {
  for (const Target& target : all_targets()) {
    if (find_named(target.mutants, name) != nullptr) return &target;
  }
  return nullptr;
}

std::string checked_mutant(const std::string& name) {
  if (name.empty() || name == "none") return "";
  if (home_of_mutant(name) != nullptr || name == recreate_stream_fix) return name;
  throw CannotTest(fmt::format("there is no mutant `{}`", name),
                   "Use a name from `streamcheck list`, or `--mutant none`.");
}

Properties chosen_properties(const Options& options) {
  for (const std::string& name : options.properties) {
    if (find_named(all_properties(), name) != nullptr) continue;
    throw CannotTest(fmt::format("there is no property `{}`", name),
                     fmt::format("Use one of: {}.", joined_names(all_properties())));
  }
  Properties chosen = all_properties();
  std::erase_if(chosen, [&](const Property& property) {
    return !options.properties.empty() &&
           std::ranges::count(options.properties, property.name) == 0;
  });
  return chosen;
}

}  // namespace streamcheck
