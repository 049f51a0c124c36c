// A user's psql scripts, and what pg_regress would do before it runs them.
#pragma once

#include <filesystem>
#include <optional>

#include "framework/model/cases/case.h"

namespace streamcheck {

struct TestScript {
  enum Use {
    prepares,  // for the others, as test_setup does
    wanted,
    if_needed,  // while no changed line has run in some changed function
  };

  std::filesystem::path file;
  Use use = wanted;
  std::optional<std::string> patched_text;  // if the tree does not have that

  [[nodiscard]] std::string name() const { return file.stem(); }
};

struct TestSuite {
  std::filesystem::path folder;        // in which make would run it; empty for scripts on their own
  std::filesystem::path input_folder;  // that has sql/ and data/
  std::vector<TestScript> scripts;
  std::vector<std::string> extensions;  // that are created first
  Settings settings;
  bool is_core = false;

  // As a report names it, without the path of the tree.
  [[nodiscard]] std::string name_of(const TestScript& script) const;
};

// Gives nothing unless it has pg_regress's layout, at its top or in test/.
std::optional<TestSuite> suite_in(const std::filesystem::path& folder);

// For --tests: a script, a suite, or a folder of either. Throws CannotTest.
std::vector<TestSuite> suites_at(const std::filesystem::path& path);

}  // namespace streamcheck
