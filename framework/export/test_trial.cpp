#include "framework/export/test_trial.h"

#include <regex>

#include "framework/server/source_tree.h"
#include "framework/system/files.h"
#include "framework/system/unicode.h"

namespace streamcheck {

TestTrial trial_from(const Finished& test) {
  constexpr std::size_t most_bytes = 300;
  const auto find = [&](const char* line) {
    std::smatch found;
    std::regex_search(test.output, found, std::regex(line, std::regex::multiline));
    return found;
  };
  if (const std::smatch skip = find("^1\\.\\.0 # SKIP (.*)"); !skip.empty())
    return {TestTrial::cannot_run, skip[1]};
  if (!find("^not ok 1").empty()) return {TestTrial::fails};
  if (test.status == 0 && !find("^ok 1").empty()) return {TestTrial::passes};
  if (const std::smatch module = find("^Can't locate (\\S+)"); !module.empty())
    return {TestTrial::cannot_run, "Perl lacks " + module.str(1)};
  const std::smatch death = find("^# die: (.*)");
  return {TestTrial::cannot_run,
          "it stopped early: " + abridged(death.empty() ? test.output : death.str(1), most_bytes)};
}

TestTrial try_tap_test(const std::string& test, const ServerEnvironment& environment) {
  const Install& install = environment.install();
  std::filesystem::path modules = pgxs_folder_of(install) / "src/test/perl";
  if (const auto tree = source_tree_of(install); tree && !exists(modules))
    modules = *tree / "src/test/perl";
  const std::optional<std::filesystem::path> perl = find_program("perl");
  if (!perl) return {TestTrial::cannot_run, "there is no perl on PATH"};
  if (!exists(modules))
    return {TestTrial::cannot_run, "neither the install nor its source tree has src/test/perl"};

  // The server's account may be unable to read the tree.
  const std::filesystem::path folder = environment.fresh_path();
  environment.run({"mkdir", folder});
  std::filesystem::copy(modules / "PostgreSQL", folder / "PostgreSQL",
                        std::filesystem::copy_options::recursive);
  write_output_file(folder / "read_stream.pl", test);
  run_to_end({{"chmod", "-R", "a+rX", folder}});
  Command command = environment.command({*perl, "-I", folder, folder / "read_stream.pl"});
  const char* path = std::getenv("PATH");
  command.environment +=
      {"PATH=" + install.bin_folder.string() + ":" + (path != nullptr ? path : ""),
       "PG_REGRESS=" + (pgxs_folder_of(install) / "src/test/regress/pg_regress").string(),
       "PG_TEST_TIMEOUT_DEFAULT=30", "TMPDIR=" + folder.string()};
  command.working_folder = folder;
  // The test then stops its server.
  command.death_signal = SIGTERM;
  return trial_from(run_to_end(command));
}

}  // namespace streamcheck
