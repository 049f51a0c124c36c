#include "framework/commands/case_export.h"

#include <fmt/core.h>

#include "framework/commands/chosen_servers.h"
#include "framework/commands/replay_debugging.h"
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
          probe_functions(),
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

// A test that does not tell the two builds apart is not offered.
void try_on_both_builds(const std::string& test, const Failure& failure, Executor& executor) {
  const auto try_on = [&](ReusedCluster& cluster, const char* build, bool is_to_fail) {
    const TestTrial trial = try_tap_test(test, cluster.server().environment());
    stop_if_interrupted();
    const char* result = trial.result == TestTrial::fails ? "fails" : "passes";
    if (trial.result == TestTrial::cannot_run) {
      announce(fmt::format("the test could not be tried on {}: {}", build, trial.reason));
    } else if ((trial.result == TestTrial::fails) == is_to_fail) {
      announce(fmt::format("the test {} on {}, as it should", result, build));
    } else {
      throw CannotTest(
          fmt::format("a test in plain SQL {} on {}, so it would not show this finding", result,
                      build),
          "Send the case in the words that `replay --tap` prints, and its file.");
    }
  };
  try_on(executor.tested_cluster(), "the tested build", true);
  if (executor.has_baseline()) {
    try_on(executor.legacy_cluster(), "the baseline", failure.shared);
  } else {
    announce("the test was not tried on a build without the bug; give --baseline one for that");
  }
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
    const StockCase plain = stock_case_of(execution, replayed.target, *failure, stock);
    const std::string script = as_tap ? tap_test(plain) : psql_script(plain);
    try_on_both_builds(tap_test(plain), *failure, replayed.executor);
    return {script};
  } catch (const CannotTest& refusal) {
    const std::string words =
        wrapped(fmt::format("On PostgreSQL {}, {}.", server.install().version, failure->message),
                "", mail_columns) +
        case_in_words(replayed.judged.execution->tested, replayed.target, *failure);
    return {as_tap ? words : "", refusal.problem};
  }
}

}  // namespace streamcheck
