#include "framework/workloads/test_suite.h"

#include <fmt/core.h>

#include <iterator>
#include <set>
#include <sstream>

#include "framework/model/errors.h"
#include "framework/patch/diff.h"
#include "framework/server/given_settings.h"
#include "framework/system/files.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;
using WordList = std::vector<std::string>;

std::string text_or_nothing(const fs::path& file) {
  std::error_code not_there;
  return fs::is_regular_file(file, not_there) ? read_file(file) : "";
}

WordList words_in(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::set<fs::path> entries_in(const fs::path& folder) {
  std::error_code none_if_missing;
  std::set<fs::path> entries;
  for (const auto& entry : fs::directory_iterator(folder, none_if_missing)) {
    if (!entry.path().filename().string().starts_with('.')) entries.insert(entry.path());
  }
  return entries;
}

// An extension's own script has its version in its name.
std::set<fs::path> scripts_in(const fs::path& folder) {
  std::set<fs::path> scripts = entries_in(folder);
  std::erase_if(scripts, [](const fs::path& file) {
    return file.extension() != ".sql" || file.filename().string().find("--") != std::string::npos;
  });
  return scripts;
}

// All that is assigned to each variable, under any condition. Running make might write to the tree.
class MakeVariables {
 public:
  explicit MakeVariables(const fs::path& makefile) {
    std::string whole;
    for (const std::string& line : lines_of(text_or_nothing(makefile))) {
      whole += line.substr(0, line.find('#'));
      if (whole.ends_with('\\')) {
        whole.back() = ' ';
        continue;
      }
      const std::size_t sign = whole.find('=');
      const WordList name = words_in(whole.substr(0, whole.find_first_of("+:?=")));
      if (sign != std::string::npos && name.size() == 1)
        values_[name[0]] += " " + whole.substr(sign + 1);
      whole.clear();
    }
  }

  [[nodiscard]] WordList words_of(const std::string& variable) const {
    std::string text = values_.contains(variable) ? values_.at(variable) : "";
    for (const auto& [name, value] : values_) {
      const std::string use = "$(" + name + ")";
      if (const std::size_t at = text.find(use); at != std::string::npos)
        text.replace(at, use.size(), value);
    }
    std::ranges::replace(text, '=', ' ');
    return words_in(text);
  }

 private:
  std::map<std::string, std::string> values_;
};

WordList names_in_schedule(const fs::path& file) {
  WordList names;
  for (const std::string& line : lines_of(text_or_nothing(file))) {
    if (line.starts_with("test:")) names += words_in(line.substr(line.find(':') + 1));
  }
  return names;
}

Settings settings_in(const fs::path& configuration) {
  Settings settings;
  for (const std::string& line : lines_of(text_or_nothing(configuration))) {
    const std::string assignment = line.substr(0, line.find('#'));
    const WordList name = words_in(assignment.substr(0, assignment.find('=')));
    if (name.size() == 1 && can_be_given(name[0])) add_given_setting(assignment, settings);
  }
  return settings;
}

// Gives the names of the scripts in their order, as far as the folder says it.
WordList read_make_options(TestSuite& suite) {
  const MakeVariables variables(suite.folder / "Makefile");
  WordList order =
      names_in_schedule(suite.input_folder / "parallel_schedule") + variables.words_of("REGRESS");
  const WordList options = variables.words_of("REGRESS_OPTS") + variables.words_of("REGRESS");
  for (std::size_t index = 1; index < options.size(); ++index) {
    const std::string& option = options[index - 1];
    const fs::path value = options[index];
    const fs::path file =
        exists(suite.folder / value) ? suite.folder / value : suite.folder / value.filename();
    if (option == "--load-extension") suite.extensions.push_back(value);
    if (option == "--temp-config") suite.settings = settings_in(file);
    if (option == "--schedule") order += names_in_schedule(file);
  }
  return order;
}

TestScript checked_script(const fs::path& file) {
  constexpr std::uintmax_t max_script_bytes = 64U << 20U;
  if (!is_regular_file(file) || file_size(file) > max_script_bytes)
    throw CannotTest(file.string() + " is not a regular file of at most 64 MB",
                     "Give --tests a psql script.");
  if (read_file(file).find('\0') != std::string::npos)
    throw CannotTest(file.string() + " is not UTF-8 text, so psql cannot read it",
                     "Save the file as UTF-8.");
  return {file};
}

// In a suite, the first script often makes what the others need.
TestSuite suite_of_one(const fs::path& file) {
  const fs::path input = file.parent_path().parent_path();
  std::optional<TestSuite> suite;
  if (file.parent_path().filename() == "sql")
    suite = suite_in(input.filename() == "test" ? input.parent_path() : input);
  if (!suite) return {.scripts = {checked_script(file)}};
  suite->scripts.resize(suite->scripts.front().file == file ? 0 : 1);
  for (TestScript& script : suite->scripts) script.use = TestScript::prepares;
  suite->scripts.push_back(checked_script(file));
  return *suite;
}

}  // namespace

std::string TestSuite::name_of(const TestScript& script) const {
  return folder.empty() ? script.file.filename()
                        : script.file.lexically_relative(folder.parent_path());
}

std::optional<TestSuite> suite_in(const fs::path& folder) {
  const bool is_in_test = !scripts_in(folder / "test/sql").empty();
  TestSuite suite{folder, is_in_test ? folder / "test" : folder};
  std::set<fs::path> scripts = scripts_in(suite.input_folder / "sql");
  if (scripts.empty()) return {};
  suite.is_core = scripts.contains(folder / "sql/test_setup.sql");
  for (const std::string& name : read_make_options(suite)) {
    const fs::path file = suite.input_folder / "sql" / (name + ".sql");
    if (scripts.erase(file) > 0) suite.scripts.push_back({file});
  }
  // Then they are what an extension is made from.
  if (suite.scripts.empty() && !is_directory(suite.input_folder / "expected") &&
      std::ranges::any_of(entries_in(suite.input_folder),
                          [](const fs::path& file) { return file.extension() == ".control"; }))
    return {};
  for (const fs::path& file : scripts) suite.scripts.push_back({file});
  return suite;
}

std::vector<TestSuite> suites_at(const fs::path& given) {
  std::error_code missing;
  const fs::path path = fs::canonical(given, missing);
  if (missing) {
    throw CannotTest(fmt::format("cannot read {}: {}", given.string(), missing.message()),
                     "Give --tests a psql script, or a folder that has sql/.");
  }
  if (path.extension() == ".pl" || path.extension() == ".spec") {
    throw CannotTest(given.string() + " is not a psql script",
                     "Run TAP and isolation tests under `streamcheck exec --patch`.");
  }
  if (!is_directory(path)) return {suite_of_one(path)};
  const fs::path input = path.filename() == "sql" ? path.parent_path() : path;
  for (const fs::path& folder :
       {input.filename() == "test" ? input.parent_path() : input, path / "src/test/regress"}) {
    if (auto suite = suite_in(folder)) return {*suite};
  }
  std::vector<TestSuite> suites;
  for (const fs::path& entry : entries_in(path)) {
    if (auto suite = suite_in(entry)) suites.push_back(*suite);
  }
  if (!suites.empty()) return suites;
  TestSuite loose;
  for (const fs::path& file : scripts_in(path)) loose.scripts.push_back(checked_script(file));
  if (!loose.scripts.empty()) return {loose};
  throw CannotTest(given.string() + " holds no psql script",
                   "Give --tests a .sql file, or a folder that has sql/.");
}

}  // namespace streamcheck
