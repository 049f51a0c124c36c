#include "framework/workloads/fitting.h"

#include <fmt/core.h>

#include "framework/evidence/runs.h"
#include "framework/schema/schema.h"
#include "framework/sql/sql_target.h"
#include "framework/system/files.h"
#include "framework/workloads/intended_change.h"

namespace streamcheck {
namespace {

// A join of multiplied tables may never end.
constexpr Seconds limit_of_the_largest_case{2};
constexpr Number modest_rows = 250;
constexpr Number most_rows = 4000;
// What the added rows may cost in each run.
constexpr double affordable_seconds = 0.1;
// A fixture that is reused is built once in about this many runs.
constexpr double runs_of_a_fixture = 8;
// A case file holds the text, with its tabs and backslashes escaped.
constexpr std::size_t most_text_bytes = max_input_bytes / 2;

struct CannotBeFitted {
  std::string obstacle;
};

// The statement, a function or an option is unknown.
bool is_refused_as_unknown(const SqlError& error) {
  return error.sqlstate.starts_with("42") || error.sqlstate == "0A000" || error.sqlstate == "22023";
}

bool is_dirtied(const Sighting& seen) {
  return seen.kind == Sighting::dirtied;
}

// A second run on one fixture finds nothing left to prune.
bool only_reads(const Run& first, const Run& second) {
  const auto are_same = [](const Result& one, const Result& other) {
    return one.rows == other.rows && one.notices == other.notices &&
           one.error.has_value() == other.error.has_value();
  };
  return !second.crash_or_hang && std::ranges::none_of(second.sightings, is_dirtied) &&
         std::ranges::equal(first.steps, second.steps, are_same);
}

class Fitter {
 public:
  Fitter(Executor& executor, const Recording& recording, std::size_t index, bool goes_by_time)
      : executor_(executor),
        goes_by_time_(goes_by_time),
        statement_(recording.statements[index]),
        patch_(executor.tested_cluster().server().patch()),
        workload_(workload_of(recording, index)) {
    const std::string suite = recording.suite->folder.filename();
    const std::string script = statement_.script->name();
    fitted_.name =
        fmt::format("{}{}-{}.sql", suite.empty() || script.starts_with(suite) ? "" : suite + "-",
                    script, statement_.line);
    // With those of --set, so that its cases stand alone.
    workload_.server_settings =
        executor.tested_cluster().server().supported({}, workload_.server_settings);
  }

  FittedTarget fit() {
    try {
      const Run own = run_as_recorded();
      workload_.most_added_rows = modest_rows;
      if (!own.crash_or_hang) choose_size();
      fitted_.text = target_text_of(workload_);
    } catch (const CannotBeFitted& failure) {
      fitted_.obstacle = failure.obstacle;
    }
    return fitted_;
  }

  FittedTarget fit_a_vacuum(const CodePoints& wanted) {
    fitted_.name.insert(fitted_.name.rfind('.'), "-vacuum");
    workload_ = {.origin = workload_.origin + ", then VACUUM",
                 .server_settings = workload_.server_settings,
                 .relations = workload_.relations,
                 .tables = {workload_.tables.front()},
                 .setup = workload_.setup,
                 .operation = {"VACUUM " + workload_.tables.front()},
                 .keeps_dead_rows = true,
                 .most_added_rows = modest_rows};
    try {
      const std::optional<Run> run = try_on(executor_.tested_cluster(), true);
      const auto is_wanted = [&](CodePoint point) { return wanted.contains(point); };
      if (run && std::ranges::any_of(run->points_run.at_all, is_wanted)) {
        workload_.is_not_in_baseline =
            executor_.has_baseline() && !try_on(executor_.legacy_cluster(), false);
        fitted_.text = target_text_of(workload_);
      }
    } catch (const CannotBeFitted& failure) {
      fitted_.obstacle = failure.obstacle;
    }
    return fitted_;
  }

 private:
  // Gives nothing if it cannot be set up, or is beyond a limit.
  std::optional<Run> try_on(ReusedCluster& reused, bool is_largest,
                            const Run* earlier_run = nullptr) {
    const std::string text = target_text_of(workload_);
    Target target;
    try {
      if (text.size() > most_text_bytes) throw CannotTest("", "");
      target = sql::target_from_sql(text, fitted_.name);
    } catch (const CannotTest&) {
      throw CannotBeFitted{"its set-up is too long for a SQL target"};
    }
    const Case tested = is_largest ? example_of(target, 1) : completed_case(target, {});
    const Script script = target.script(tested);
    const RunOptions options{
        .statement_limit = is_largest ? limit_of_the_largest_case : default_statement_limit / 2,
        .watches_the_patch = true};
    try {
      return execute_clean_run(reused, {tested, target, script, {}, options, earlier_run});
    } catch (const UnfitCase&) {
      return {};
    } catch (const TargetBroken&) {
      return {};
    }
  }

  [[nodiscard]] bool ends_as_recorded(const Run& run) const {
    const std::optional<SqlError>& error = statement_.seen.error;
    return !run.error || (error && error->sqlstate == run.error->sqlstate);
  }

  Run run_as_recorded() {
    ReusedCluster& tested = executor_.tested_cluster();
    std::optional<Run> legacy =
        executor_.has_baseline() ? try_on(executor_.legacy_cluster(), false) : std::nullopt;
    std::optional<Run> own =
        try_on(tested, false, legacy && !legacy->crash_or_hang ? &*legacy : nullptr);
    if (!own) throw CannotBeFitted{"its set-up fails outside the test, or it takes more than 10 s"};
    if (own->crash_or_hang) return *own;
    if (workload_.is_read_only && !(ends_as_recorded(*own) && is_repeated(*own, false))) {
      workload_.is_read_only = false;
      return run_as_recorded();
    }
    if (!ends_as_recorded(*own)) throw CannotBeFitted{"it fails outside the test"};
    if (patch_ != nullptr ? !ran_a_changed_line(*own) : !has_mark(*own, Mark::begin))
      throw CannotBeFitted{"it takes another path outside the test"};
    if (own->error && reports_damage(*own->error) && is_expected(own->error->message))
      throw CannotBeFitted{"the test means it to report corruption"};
    if (executor_.has_baseline()) compare_with_the_baseline(legacy, *own);
    return *own;
  }

  bool is_repeated(const Run& first, bool is_largest) {
    const std::optional<Run> second = try_on(executor_.tested_cluster(), is_largest);
    return second && only_reads(first, *second);
  }

  [[nodiscard]] bool is_expected(const std::string& message) const {
    const std::filesystem::path& script = statement_.script->file;
    const auto file = script.parent_path() / "../expected" / (statement_.script->name() + ".out");
    return exists(file) && read_file(file).find(message) != std::string::npos;
  }

  void compare_with_the_baseline(const std::optional<Run>& legacy, const Run& own) {
    const std::string compared = "so it is compared with reading one block at a time on this build";
    const auto ending_of = [](const Run& run) { return run.error ? run.error->sqlstate : ""; };
    if (!legacy ||
        (legacy->error && is_refused_as_unknown(*legacy->error) &&
         ending_of(*legacy) != ending_of(own) && !(own.error && is_internal_error(*own.error)))) {
      workload_.is_not_in_baseline = true;
      fitted_.note = "the baseline does not accept it, " + compared;
      return;
    }
    const auto tests_own = [&](const Run& run) {
      std::vector<Result> results = results_of(run);
      results.resize(std::min(results.size(), run.steps.size() + workload_.next_queries.size()));
      return results;
    };
    if (const auto change = patch_ != nullptr ? intended_change(*patch_, statement_,
                                                                tests_own(*legacy), tests_own(own))
                                              : std::nullopt) {
      workload_.is_not_in_baseline = true;
      fitted_.note =
          fmt::format("the patch changes its expected output ({}), {}", *change, compared);
    }
  }

  // The seconds that a run takes, or nothing if the largest case is beyond a limit.
  std::optional<double> cost_with(Number rows, ReusedCluster& reused) {
    workload_.most_added_rows = rows;
    reused.phases.clear();
    reused.invalidate_fixture();
    const std::optional<Run> largest = try_on(reused, true);
    if (!largest) return {};
    PhaseSeconds phases = reused.phases;
    if (workload_.is_read_only && !largest->crash_or_hang) {
      const std::optional<Run> again = try_on(reused, true);
      workload_.is_read_only = again && only_reads(*largest, *again);
    }
    return phases["steps"] + phases["checks"] +
           phases["fixtures"] / (workload_.is_read_only ? runs_of_a_fixture : 1);
  }

  // On the legacy side if there is one, since a hang of the tested build is for the search to find.
  void choose_size() {
    ReusedCluster& reused =
        workload_.is_not_in_baseline ? executor_.tested_cluster() : executor_.legacy_cluster();
    if (workload_.tables.empty()) return;
    const std::optional<double> base = goes_by_time_ ? cost_with(1, reused) : std::nullopt;
    Number rows = 0;
    for (Number more = modest_rows; more <= most_rows; more *= 4) {
      const std::optional<double> cost = cost_with(more, reused);
      if (!cost) break;
      rows = more;
      if (!base || 4 * (*cost - *base) > std::max(affordable_seconds, *base)) break;
    }
    workload_.most_added_rows = rows;
  }

  Executor& executor_;
  bool goes_by_time_;
  const RecordedStatement& statement_;
  const Patch* patch_;
  Workload workload_;
  FittedTarget fitted_;
};

}  // namespace

FittedTarget fitted_target(Executor& executor, const Recording& recording, std::size_t index,
                           bool goes_by_time) {
  return Fitter(executor, recording, index, goes_by_time).fit();
}

FittedTarget vacuum_target(Executor& executor, const Recording& recording, std::size_t index,
                           const CodePoints& wanted) {
  return Fitter(executor, recording, index, false).fit_a_vacuum(wanted);
}

}  // namespace streamcheck
