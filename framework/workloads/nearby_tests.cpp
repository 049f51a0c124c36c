#include "framework/workloads/nearby_tests.h"

#include <fmt/format.h>

#include <sstream>

#include "framework/patch/diff.h"
#include "framework/patch/file_versions.h"
#include "framework/system/files.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;

constexpr const char* core_folder = "src/test/regress";

// The folder that the diff's paths start from.
fs::path root_of(const PatchedFile& file) {
  fs::path root = file.source;
  for ([[maybe_unused]] const fs::path& part : fs::path(file.path).lexically_normal())
    root = root.parent_path();
  return root;
}

std::string in_lower_case(std::string name) {
  std::ranges::transform(name, name.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return name;
}

bool has_one_of(const std::set<std::string>& words, const std::string& names) {
  return std::ranges::any_of(
      words, [&](const std::string& word) { return names.find(word) != std::string::npos; });
}

// Without a plural's ending, and without those too short to tell anything.
std::set<std::string> words_of_name(const std::string& name) {
  std::set<std::string> words;
  std::istringstream stream(name);
  for (std::string word; std::getline(stream, word, '_');) {
    if (word.size() > 3 && word.ends_with('s')) word.pop_back();
    if (word.size() >= 3 && word != "test") words.insert(word);
  }
  return words;
}

class TestFinder {
 public:
  explicit TestFinder(const Patch& patch) : patch_(patch) {
    for (const PatchedFile& file : patch.files) {
      const fs::path path = file.path;
      if (path.extension() == ".h") continue;
      changed_names_ += in_lower_case(path.stem()) + " ";
      if (file.path.find("src/backend/") != std::string::npos)
        changed_names_ += path.parent_path().filename().string() + " ";
    }
    for (const PatchedFunction& function : patch.functions)
      function_names_ += in_lower_case(function.name) + " ";
  }

  NearbyTests find() {
    if (patch_.files.empty()) return {};
    const fs::path root = root_of(patch_.files.front());
    for (const PatchedFile& file : patch_.other_files) add_script_of_the_diff(root, file);
    for (const PatchedFile& file : patch_.files) add_module_of(file.source, root);
    if (std::ranges::count(patch_.modules, "") > 0) {
      add_suite(root / core_folder);
      add_test_modules(root / "src/test/modules");
    }
    for (TestSuite& suite : found_.suites) order_scripts(suite);
    std::stable_partition(found_.suites.begin(), found_.suites.end(),
                          [](const TestSuite& suite) { return !suite.is_core; });
    return std::move(found_);
  }

 private:
  [[nodiscard]] bool calls_a_changed_function(const TestScript& script) const {
    const std::string text = script.patched_text ? *script.patched_text : read_file(script.file);
    return std::ranges::any_of(patch_.functions, [&](const PatchedFunction& function) {
      return text.find(function.name + "(") != std::string::npos;
    });
  }

  // The longer the word that a module shares with the patch, the likelier it is the right one.
  void add_test_modules(const fs::path& folder) {
    std::set<std::pair<std::size_t, fs::path>, std::greater<>> modules;
    std::error_code none_if_missing;
    for (const auto& entry : fs::directory_iterator(folder, none_if_missing)) {
      for (const std::string& word : words_of_name(entry.path().filename())) {
        if (has_one_of({word}, changed_names_)) modules.emplace(word.size(), entry.path());
      }
    }
    for (const auto& [length, module] : modules) add_suite(module);
  }

  TestSuite* add_suite(const fs::path& folder) {
    const bool has_other_tests = is_directory(folder / "t") || is_directory(folder / "specs");
    if (has_other_tests && found_.module_for_exec.empty()) found_.module_for_exec = folder;
    const auto known = std::ranges::find(found_.suites, folder, &TestSuite::folder);
    if (known != found_.suites.end()) return &*known;
    const std::optional<TestSuite> suite = suite_in(folder);
    return suite ? &found_.suites.emplace_back(*suite) : nullptr;
  }

  void add_module_of(const fs::path& source, const fs::path& root) {
    for (fs::path folder = source.parent_path(); folder.has_relative_path();
         folder = folder.parent_path()) {
      // A diff may have been written inside the module.
      const bool is_past_the_top = folder == root.parent_path().parent_path();
      if (is_past_the_top || is_directory(folder / core_folder) || add_suite(folder) != nullptr)
        return;
    }
  }

  void add_script_of_the_diff(const fs::path& root, const PatchedFile& diff) {
    const fs::path file = (root / diff.path).lexically_normal();
    const fs::path input = file.parent_path().parent_path();
    if (file.extension() != ".sql" || file.parent_path().filename() != "sql" ||
        file.filename().string().find("--") != std::string::npos)
      return;
    TestSuite* suite = add_suite(input.filename() == "test" ? input.parent_path() : input);
    if (suite == nullptr || suite->input_folder != input) return;
    // The tree may have been switched to another branch since the build.
    const FileVersions versions = exists(file)
                                      ? versions_from_source(diff.lines, lines_of(read_file(file)))
                                      : versions_from_diff(diff.lines);
    auto script = std::ranges::find(suite->scripts, file, &TestScript::file);
    if (script == suite->scripts.end()) script = suite->scripts.insert(script, {file});
    if (!versions.source_has_the_patch() || !exists(file))
      script->patched_text = fmt::format("{}\n", fmt::join(versions.after, "\n"));
    of_the_diff_.insert(file);
  }

  // A word that most names have, such as the module's own, tells nothing.
  void order_scripts(TestSuite& suite) const {
    std::map<std::string, std::size_t> names_with;
    for (const TestScript& script : suite.scripts) {
      for (const std::string& word : words_of_name(script.name())) ++names_with[word];
    }
    enum Nearness { in_the_diff, by_a_file, by_a_function, far };
    std::map<fs::path, Nearness> nearness;
    for (const TestScript& script : suite.scripts) {
      std::set<std::string> words = words_of_name(script.name());
      std::erase_if(words, [&](const std::string& word) {
        return 2 * names_with[word] > suite.scripts.size();
      });
      nearness[script.file] =
          of_the_diff_.contains(script.file)                                      ? in_the_diff
          : has_one_of(words, changed_names_) || calls_a_changed_function(script) ? by_a_file
          : has_one_of(words, function_names_)                                    ? by_a_function
                                                                                  : far;
    }
    const auto is_near = [&](const TestScript& script) {
      return nearness[script.file] <= by_a_file;
    };
    if (!suite.is_core && std::ranges::none_of(suite.scripts, is_near)) return;
    for (TestScript& script : suite.scripts)
      script.use = is_near(script) ? TestScript::wanted : TestScript::if_needed;
    if (suite.scripts.front().use != TestScript::wanted)
      suite.scripts.front().use = TestScript::prepares;
    std::stable_sort(suite.scripts.begin() + 1, suite.scripts.end(),
                     [&](const TestScript& one, const TestScript& other) {
                       return nearness[one.file] < nearness[other.file];
                     });
  }

  const Patch& patch_;
  std::string changed_names_;
  std::string function_names_;
  std::set<fs::path> of_the_diff_;
  NearbyTests found_;
};

}  // namespace

NearbyTests tests_near(const Patch& patch) {
  try {
    return TestFinder(patch).find();
  } catch (const fs::filesystem_error&) {
    // Somebody else has built the install, in a tree that we may not read.
    return {};
  }
}

}  // namespace streamcheck
