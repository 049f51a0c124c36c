#include "framework/commands/case_export.h"

#include <fmt/core.h>

#include "framework/commands/chosen_servers.h"
#include "framework/commands/replay_debugging.h"
#include "framework/evidence/runs.h"
#include "framework/export/case_in_words.h"
#include "framework/export/injection.h"
#include "framework/export/psql_script.h"
#include "framework/export/tap_test.h"
#include "framework/export/test_trial.h"
#include "framework/model/cases/fixed_settings.h"
#include "framework/report/text.h"
#include "framework/schema/schema.h"
#include "framework/server/source_tree.h"
#include "framework/system/interruption.h"

namespace streamcheck {
namespace {

bool can_aim_injections(const Server& server) {
  return server.install().release.major >= first_major_that_aims;
}

StockServer stock_server_for(const Case& tested, const Target& target, const Server& server) {
  Settings start = settings_among(tested, server_settings(target));
  start["io_method"] = tested.io_method;
  start.insert(pool_settings.begin(), pool_settings.end());
  for (const char* name :
       {"autovacuum", "bgwriter_lru_maxpages", "checkpoint_timeout", "max_wal_size"})
    start[name] = quiet_settings.at(name);
  // PostgreSQL::Test::Cluster has a default of its own.
  start.emplace("wal_level", "replica");
  return {server.name(),
          server.supported(start, target.settings),
          server.supported_in_a_session(planner_settings, target.settings),
          server.supported_in_a_session(settings_among(tested, session_settings(target)),
                                        target.settings),

          can_aim_injections(server),
          source_tree_of(server.install())};
}

// A bug that the baseline has too may show only against the reference reader.
std::optional<Execution> execution_showing(const ReplayedCase& replayed, const Case& tested,
                                           const Failure& failure) {
  const Sides sides = replayed.judged.execution->sides;
  for (const Sides& tried : {sides, Sides{}}) {
    std::optional<Execution> execution = replayed.executor.execute(tested, replayed.target, tried);
    if (execution &&
        replayed.judge.of_case(*execution).with_signature(failure.signature) != nullptr)
      return execution;
    if (sides.legacy_by != LegacyBy::baseline) break;
  }
  return std::nullopt;
}

// PostgreSQL's injection point meets every read, so the bug must show with such a fault too.
Execution execution_to_export(const ReplayedCase& replayed, const Failure& failure, bool as_tap) {
  const Execution& own = *replayed.judged.execution;
  const bool can_aim = can_aim_injections(replayed.executor.tested_cluster().server());
  if (as_tap && !injection_for(own, can_aim)) {
    for (const Case& tested : injectable_variants_of(own, can_aim)) {
      const std::optional<Execution> execution = execution_showing(replayed, tested, failure);
      if (execution && injection_for(*execution, can_aim)) return *execution;
    }
  }
  if (replayed.judge.of_case(own).with_signature(failure.signature) != nullptr) return own;
  return execution_showing(replayed, own.tested, failure).value_or(own);
}

struct BuildTrials {
  std::vector<std::string> reports;
  std::string flaw;  // why the test does not tell the two builds apart
};

BuildTrials try_once_on_both_builds(const StockCase& plain, const Failure& failure,
                                    Executor& executor) {
  BuildTrials trials;
  const auto try_on = [&](ReusedCluster& cluster, const char* build, bool is_to_fail) {
    const TestTrial trial = try_tap_test(tap_test(plain), cluster.server().environment());
    stop_if_interrupted();
    const std::string result =
        fmt::format("{} on {}", trial.result == TestTrial::fails ? "fails" : "passes", build);
    if (trial.result == TestTrial::cannot_run) {
      trials.reports.push_back(
          fmt::format("the test could not be tried on {}: {}", build, trial.reason));
    } else if ((trial.result == TestTrial::fails) == is_to_fail) {
      trials.reports.push_back("the test " + result + ", as it should");
    } else if (trials.flaw.empty()) {
      trials.flaw = result;
    }
  };
  try_on(executor.tested_cluster(), "the tested build", true);
  if (executor.has_baseline()) {
    try_on(executor.legacy_cluster(), "the baseline", failure.shared);
  } else {
    trials.reports.emplace_back(
        "the test was not tried on a build without the bug; give --baseline one for that");
  }
  return trials;
}

// Later rows may depend on random numbers, which only our own servers draw alike.
StockCase proven(StockCase plain, const Failure& failure, Executor& executor, bool as_tap,
                 bool is_random) {
  const auto try_on_both_builds = [&] {
    BuildTrials trials;
    for (int left = is_random ? 4 : 1; left > 0 && trials.flaw.empty(); --left)
      trials = try_once_on_both_builds(plain, failure, executor);
    return trials;
  };
  BuildTrials trials = try_on_both_builds();
  if (Due& due = plain.due; as_tap && !trials.flaw.empty() && due.kind == Due::rows &&
                            due.right_rows < due.wanted_rows.size()) {
    due.kind = Due::first_rows;
    due.wanted_rows.resize(due.right_rows + 1);
    trials = try_on_both_builds();
  }
  if (!trials.flaw.empty()) {
    throw CannotTest(fmt::format("a test in plain SQL {}. The finding may depend on timing, or on "
                                 "random numbers, which streamcheck controls and a test cannot",
                                 trials.flaw),
                     words_in_place_of_a_test);
  }
  for (const std::string& report : trials.reports) announce(report);
  return plain;
}

}  // namespace

Export export_case(const ReplayedCase& replayed, bool as_tap) {
  const Server& server = replayed.executor.tested_cluster().server();
  const Failure* failure = failure_of_interest(replayed.saved, replayed.judged.judgement);
  if (failure == nullptr) {
    const SavedCase& saved = replayed.saved;
    const bool needs_baseline =
        (saved.needs && saved.needs->baseline) || (saved.known && saved.known->needs_baseline);
    throw CannotTest(fmt::format("{} does not fail on PostgreSQL {}, so there is nothing to show",
                                 replayed.saved.file.string(), server.install().version),
                     "Give --pg an install that has the bug" +
                         std::string(needs_baseline ? ", and --baseline one that has not." : "."));
  }
  const Execution execution = execution_to_export(replayed, *failure, as_tap);
  const StockServer stock = stock_server_for(execution.tested, replayed.target, server);
  try {
    const auto write = as_tap ? tap_test : psql_script;
    const StockCase plain = stock_case_of(execution, replayed.target, *failure, stock);
    write(plain);  // which may refuse, and does that sooner than the trials
    return {write(
        proven(plain, *failure, replayed.executor, as_tap, may_follow_random_numbers(execution)))};
  } catch (const CannotTest& refusal) {
    const Recipe recipe =
        case_in_words(replayed.judged.execution->tested, replayed.target, *failure);
    std::string words =
        wrapped(fmt::format("On PostgreSQL {}, {}.", server.install().version, failure->message),
                "", mail_columns) +
        recipe.text;
    if (!recipe.definitions.empty()) words += "\nThe statements above need this:\n\n";
    for (const std::string& definition : recipe.definitions) words += definition;
    return {as_tap ? words : "", refusal.problem};
  }
}

}  // namespace streamcheck
