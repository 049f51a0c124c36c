#include "framework/commands/case_export.h"

#include <fmt/core.h>

#include "framework/commands/replay_debugging.h"
#include "framework/export/case_in_words.h"
#include "framework/export/injection.h"
#include "framework/export/psql_script.h"
#include "framework/export/tap_test.h"
#include "framework/model/cases/fixed_settings.h"
#include "framework/schema/schema.h"

namespace streamcheck {
namespace {

StockServer stock_server_for(const Case& tested, const Target& target, const Server& server) {
  Settings start = settings_among(tested, server_settings(target));
  start["io_method"] = tested.io_method;
  start.insert(pool_settings.begin(), pool_settings.end());
  start["autovacuum"] = "off";
  return {server.name(), server.supported(start, target.settings),
          server.supported_in_a_session(planner_settings, target.settings),
          server.supported_in_a_session(settings_among(tested, session_settings(target)),
                                        target.settings),
          probe_functions()};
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
  if (as_tap && !injection_for(own)) {
    for (const Case& tested : injectable_variants_of(own)) {
      const std::optional<Execution> execution = execution_showing(replayed, tested, failure);
      if (execution && injection_for(*execution)) return *execution;
    }
  }
  if (replayed.judge.of_case(own).with_signature(failure.signature) != nullptr) return own;
  return execution_showing(replayed, own.tested, failure).value_or(own);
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
    return {as_tap ? tap_test(plain) : psql_script(plain)};
  } catch (const CannotTest& refusal) {
    return {
        as_tap ? case_in_words(*replayed.judged.execution, replayed.target, *failure, stock) : "",
        refusal.problem};
  }
}

}  // namespace streamcheck
