#include "framework/workloads/derivation.h"

#include <future>

#include "framework/workloads/test_recorder.h"

namespace streamcheck {
namespace {

// What has not run of a patch so far.
class LinesLeft {
 public:
  LinesLeft(const Patch* patch, CodePoints run) : patch_(patch), run_(std::move(run)) {}

  void take(const Recording& recording, std::size_t first) {
    for (; first < recording.statements.size(); ++first)
      run_.insert(recording.statements[first].points.begin(),
                  recording.statements[first].points.end());
  }

  [[nodiscard]] bool has_a_line_for(const TestSuite& suite) const {
    return std::ranges::any_of(patch_->files, [&](const PatchedFile& file) {
      return std::ranges::any_of(file.lines, [&](const PatchLine& line) {
        return !line.cannot_happen && is_left(line.points, suite);
      });
    });
  }

  [[nodiscard]] bool has_a_function_for(const TestSuite& suite) const {
    return std::ranges::any_of(patch_->functions, [&](const PatchedFunction& function) {
      return is_left(function.entries, suite) && can_be_expected_to_run(function);
    });
  }

  [[nodiscard]] CodePoints entries_left() const {
    CodePoints entries;
    for (const PatchedFunction& function : patch_->functions) {
      if (is_left(function.entries, {}) && can_be_expected_to_run(function))
        entries.insert(function.entries.begin(), function.entries.end());
    }
    return entries;
  }

 private:
  // The core suite loads no library of ours or contrib's.
  [[nodiscard]] bool is_left(const CodePoints& points, const TestSuite& suite) const {
    return std::ranges::none_of(points, [&](CodePoint point) { return run_.contains(point); }) &&
           std::ranges::any_of(points, [&](CodePoint point) {
             return !suite.is_core || patch_->modules[module_number_of(point)].empty();
           });
  }

  [[nodiscard]] bool can_be_expected_to_run(const PatchedFunction& function) const {
    const auto file = std::ranges::find(patch_->files, function.path, &PatchedFile::path);
    return std::ranges::any_of(file->lines, [&](const PatchLine& line) {
      return line.function == function.name && !line.points.empty() && !line.cannot_happen;
    });
  }

  const Patch* patch_;
  CodePoints run_;
};

void record_suite(const Servers& servers, Recording& recording, LinesLeft& left,
                  const DerivationOptions& options, TestsUsed& used, const Announce& announce) {
  const TestSuite& suite = *recording.suite;
  const auto is_due = [&](const TestScript& script) {
    return script.use == TestScript::wanted ||
           (script.use == TestScript::if_needed && left.has_a_function_for(suite));
  };
  if (options.time_to_record.is_spent() ||
      (!options.records_all &&
       !(left.has_a_line_for(suite) && std::ranges::any_of(suite.scripts, is_due))))
    return;
  announce("looking for statements to test in " +
           (suite.folder.empty() ? suite.scripts.front().file : suite.folder).string());
  TestRecorder recorder(servers.tested, recording);
  // A slip may leave no line to tell its statement from the others.
  Recording of_baseline(suite);
  std::optional<TestRecorder> baseline_recorder;
  if (servers.baseline != nullptr && servers.tested.patch() != nullptr)
    baseline_recorder.emplace(*servers.baseline, of_baseline);
  for (const TestScript& script : suite.scripts) {
    if (options.time_to_record.is_spent() ||
        (script.use != TestScript::prepares && !is_due(script)))
      continue;
    const std::size_t first = recording.statements.size();
    auto on_baseline = std::async(std::launch::async, [&] {
      if (baseline_recorder) baseline_recorder->record(script, options.time_to_record);
    });
    recorder.record(script, options.time_to_record);
    on_baseline.get();
    recording.mark_suspects(of_baseline);
    if (script.use == TestScript::prepares) continue;
    left.take(recording, first);
    const auto runs_a_changed_line = [](const RecordedStatement& statement) {
      return !statement.points.empty();
    };
    if (options.records_all ||
        std::any_of(recording.statements.begin() + static_cast<Number>(first),
                    recording.statements.end(), runs_a_changed_line))
      used.scripts.push_back(suite.name_of(script));
  }
}

std::map<std::string, FittedTarget> fit_in_parallel(StatementChoice& choice, const Servers& servers,
                                                    const DerivationOptions& options) {
  std::mutex mutex;
  std::map<std::string, FittedTarget> targets;
  const auto work = [&] {
    Executor executor(servers);
    while (const auto candidate = choice.next()) {
      FittedTarget fitted =
          fitted_target(executor, *candidate->recording, candidate->index, options.goes_by_time);
      if (!fitted.obstacle.empty()) {
        choice.give_up(*candidate, fitted.obstacle);
        continue;
      }
      choice.accept();
      const std::lock_guard lock(mutex);
      // A line may have several statements.
      if (targets.contains(fitted.name))
        fitted.name.insert(fitted.name.rfind('.'), "-" + std::to_string(candidate->index));
      targets[fitted.name] = fitted;
    }
  };
  std::vector<std::future<void>> threads(options.jobs);
  for (auto& thread : threads) thread = std::async(std::launch::async, work);
  for (auto& thread : threads) thread.get();
  return targets;
}

// After the first statement of each script that meets the patch with a table and an index.
void add_a_vacuum(const std::list<Recording>& recordings, const CodePoints& wanted,
                  const Servers& servers, Derivation& derivation) {
  constexpr std::size_t most_tries = 3;
  Executor executor(servers);
  std::set<const TestScript*> tried;
  for (const Recording& recording : recordings) {
    for (std::size_t index = 0; index < recording.statements.size() && !wanted.empty(); ++index) {
      const RecordedStatement& statement = recording.statements[index];
      if (statement.script == nullptr || statement.points.empty() || statement.tables.empty() ||
          statement.relations.size() <= statement.tables.size() || tried.size() == most_tries ||
          !tried.insert(statement.script).second)
        continue;
      if (FittedTarget fitted = vacuum_target(executor, recording, index, wanted);
          !fitted.text.empty())
        return derivation.targets.push_back(std::move(fitted));
    }
  }
}

}  // namespace

Derivation derive_targets(const std::vector<TestSuite>& suites, const Servers& servers,
                          const DerivationOptions& options, const Announce& announce) {
  Derivation derivation;
  const Patch* patch = servers.tested.patch();
  LinesLeft left(patch, options.limits.points_run);
  std::list<Recording> recordings;
  for (const TestSuite& suite : suites)
    record_suite(servers, recordings.emplace_back(suite), left, options, derivation.used, announce);

  StatementChoice choice(recordings, patch, options.limits, derivation.used);
  for (auto& [name, target] : fit_in_parallel(choice, servers, options))
    derivation.targets.push_back(std::move(target));
  choice.finish();
  if (patch != nullptr && !options.limits.time.is_spent())
    add_a_vacuum(recordings, left.entries_left(), servers, derivation);
  return derivation;
}

}  // namespace streamcheck
