#include "framework/commands/catalog.h"

#include <fmt/format.h>

#include "framework/commands/chosen_mutant.h"
#include "framework/formats/case_file.h"
#include "framework/model/errors.h"
#include "framework/model/names.h"
#include "framework/sql/sql_target.h"
#include "framework/sql/typed_markers.h"
#include "framework/system/files.h"
#include "framework/system/locations.h"
#include "properties/all.h"
#include "targets/all.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;

bool has_extension(const fs::path& file, const char* extension) {
  return strcasecmp(file.extension().c_str(), extension) == 0;
}

std::set<fs::path> case_files_at(const fs::path& path) {
  std::error_code reported_by_the_read;
  if (!fs::is_directory(path, reported_by_the_read)) {
    if (!has_extension(path, ".sql")) return {path};
    throw CannotTest(path.string() + " is a target, not a saved case",
                     "Give it to `streamcheck run`.");
  }
  std::set<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(path)) {
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (has_extension(entry.path(), ".toml") && !hidden) files.insert(entry.path());
  }
  if (files.empty()) {
    throw CannotTest(fmt::format("{} holds no case file", path.string()),
                     "Give .toml files, or a folder that has some.");
  }
  return files;
}

}  // namespace

const Target& Catalog::from_sql(const std::string& text, const std::string& file) {
  const std::lock_guard lock(mutex_);
  const auto find = [&](const std::string& name, const std::string& sql) {
    return std::ranges::find_if(
        sql_targets_, [&](const Target& known) { return known.name == name && known.sql == sql; });
  };
  if (const auto known = find(file, text); known != sql_targets_.end()) return *known;
  Target target = sql::target_from_sql(text, file);
  const auto known = find(target.name, target.sql);
  return known != sql_targets_.end() ? *known : sql_targets_.emplace_back(std::move(target));
}

const Target& Catalog::from_sql_file(const std::string& file) {
  return from_sql(sql::with_plain_markers(read_input_file(file), file), file);
}

const Target& Catalog::named(const std::string& name) {
  if (const Target* target = find_named(all_targets(), name)) return *target;
  throw CannotTest(fmt::format("there is no target `{}`", name),
                   fmt::format("Use a .sql file or one of: {}.", joined_names(all_targets())));
}

Targets Catalog::chosen_targets(const Options& options) {
  Targets targets;
  for (const std::string& name : options.operands) {
    if (has_extension(name, ".toml"))
      throw CannotTest(name + " is a saved case, not a target", "Give it to `streamcheck replay`.");
    const Target* target = has_extension(name, ".sql") ? &from_sql_file(name) : &named(name);
    const auto namesake = std::ranges::find(targets, target->name, &Target::name);
    if (namesake != targets.end() && *namesake != target) {
      throw CannotTest(fmt::format("two targets are called {}", target->name),
                       "Rename one of the files.");
    }
    if (std::ranges::count(targets, target) == 0) targets.push_back(target);
  }
  if (!options.tests.empty() && options.patches.empty()) return targets;
  if (targets.empty()) targets = targets_of_mutant(options.mutant.value_or(""));
  if (!targets.empty()) return targets;
  for (const Target& target : all_targets()) targets.push_back(&target);
  return targets;
}

const Target& Catalog::target_of(const Case& tested) {
  return tested.sql.empty() ? named(tested.target) : from_sql(tested.sql, tested.target);
}

std::vector<SavedCase> Catalog::load_cases(const std::vector<std::string>& paths) {
  std::vector<SavedCase> cases;
  for (const std::string& path : paths) {
    for (const fs::path& file : case_files_at(path))
      cases.push_back(parse_case(read_input_file(file), file, lookup()));
  }
  return cases;
}

std::vector<SavedCase> Catalog::load_corpus() {
  return load_cases({fs::weakly_canonical(data_folder() / "corpus")});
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
