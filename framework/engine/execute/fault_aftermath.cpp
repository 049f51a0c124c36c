#include "framework/engine/execute/fault_aftermath.h"

#include "framework/schema/address.h"
#include "framework/sql/lexer.h"

namespace streamcheck {
namespace {

using faults::Answer;

bool may_end_in_recovery(const Entry& fault) {
  return row_of(fault).answer == Answer::recovery || row_of(fault).site == faults::Site::write;
}

bool is_of_the_session(const Statement& statement) {
  const std::vector<std::string> words = sql::first_words_of(statement.sql);
  return statement.session == Session::under_test && !words.empty() &&
         std::set<std::string>{"set", "reset", "prepare", "deallocate", "load"}.contains(
             words.front());
}

}  // namespace

FaultAftermath::FaultAftermath(ReusedCluster& reused, const RunInput& input, Run& run)
    : reused_(reused), input_(input), run_(run) {
  const Entries& planned = input.tested.faults;
  const auto may_end_the_session = [](const Entry& fault) {
    return may_end_in_recovery(fault) || row_of(fault).answer == Answer::end_of_the_session;
  };
  if (std::ranges::none_of(planned, may_end_the_session)) return;
  const Rows kinds =
      reused.require({"SELECT relpersistence FROM pg_catalog.pg_class WHERE relpersistence <> 'p' "
                      "UNION SELECT 't' FROM pg_catalog.pg_depend WHERE refobjid = "
                      "pg_catalog.pg_my_temp_schema()"});
  has_temporary_objects_ = std::ranges::count(kinds, "t") > 0;
  has_unlogged_relations_ = std::ranges::count(kinds, "u") > 0;
  // Some set-ups change pages without WAL, and earlier cases have left much to replay.
  if (std::ranges::any_of(planned, may_end_in_recovery) && !input.script.keeps_dirty_pages)
    reused.require({"SELECT streamcheck.checkpoint()"});
}

bool FaultAftermath::recover_from(const CrashOrHang& crash_or_hang) {
  const auto may_panic = [](const FailedCall& call) { return call.struck.may_panic; };
  const bool is_killed = reused_.cluster().has_fired_with(Answer::recovery) &&
                         crash_or_hang.needs_repeat && crash_or_hang.title.starts_with("killed");
  const bool has_panicked = crash_or_hang.title.starts_with("panic-") &&
                            std::ranges::any_of(run_.failed_calls, may_panic);
  if (!is_killed && !has_panicked) return false;
  run_.has_recovered = true;
  run_.lost_its_fixture = has_temporary_objects_ || has_unlogged_relations_;
  run_.steps.emplace_back();
  run_.steps.resize(std::min(run_.steps.size(), input_.script.steps.size()));
  end_with({"57P02", crash_or_hang.detail});
  disarm(reused_.cluster());
  reused_.crash_and_recover();
  open_a_session_like_the_last();
  return true;
}

void FaultAftermath::replace_a_terminated_session() {
  const bool was_signalled = reused_.cluster().has_fired_with(Answer::end_of_the_session);
  if (!was_signalled && reused_.sessions().is_open(Session::under_test)) return;
  // The signal came too late for the steps, so it is not known how much of them is committed.
  run_.lost_its_fixture = has_temporary_objects_ || !run_.error || !was_signalled;
  if (!run_.error) end_with({"57P01", "terminating connection due to administrator command"});
  end_the_session(reused_);
  disarm(reused_.cluster());
  open_a_session_like_the_last();
}

void FaultAftermath::end_the_session(ReusedCluster& reused) {
  reused.sessions().close_and_await_exit();
  reused.invalidate_fixture();
}

void FaultAftermath::end_with(const SqlError& error) {
  run_.error = run_.steps.back().error = error;
}

void FaultAftermath::open_a_session_like_the_last() {
  for (const Statement& statement : input_.script.setup) {
    if (is_of_the_session(statement) && !run_.lost_its_fixture) reused_.execute(statement);
  }
  reused_.require({session_settings_sql(reused_, input_)});
}

}  // namespace streamcheck
