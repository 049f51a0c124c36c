#include "framework/export/demonstration.h"

#include <fmt/format.h>

#include "framework/evidence/runs.h"
#include "framework/schema/schedule.h"
#include "framework/sql/quoting.h"

namespace streamcheck {
namespace {

using Demonstration = std::pair<StockStatements, Due>;

// A statement in the order of the run, with what came of it.
struct Sent {
  StockStatement statement;
  const Result* result = nullptr;  // null if the server was lost in it
  std::optional<Rows> due;
  bool in_any_order = false;
  bool is_judged = true;
  // test_aio zeroes what it cuts off a read, so a page that was invalid here is empty there.
  bool may_lose_rows_instead = false;
};

Sent unjudged(std::string sql, Session session = Session::under_test) {
  return {.statement = {std::move(sql), session}, .is_judged = false};
}

// `other` is from a run that had to give the same.
std::vector<Sent> sent_by(Session session, const Statements& statements,
                          const std::vector<Result>& results, const std::vector<Result>& other,
                          const std::map<std::size_t, Result>& predictions) {
  std::vector<Sent> sent;
  for (std::size_t index = 0; index < std::min(statements.size(), results.size() + 1); ++index) {
    const Statement& statement = statements[index];
    Sent& added = sent.emplace_back(Sent{{statement.sql, session},
                                         index < results.size() ? &results[index] : nullptr,
                                         statement.expected,
                                         statement.compare == Compare::unordered});
    if (predictions.contains(index)) added.due = predictions.at(index).rows;
    if (!added.due && statement.compare != Compare::ignored && index < other.size() &&
        !other[index].error)
      added.due = other[index].rows;
    if (added.result != nullptr && added.result->error) {
      const bool was_due = index < other.size() && other[index].error && !statement.origin.empty();
      added.is_judged = !was_due;
      break;
    }
  }
  return sent;
}

bool is_wrong(const Sent& sent) {
  if (!sent.is_judged) return false;
  if (sent.result == nullptr || sent.result->error) return true;
  const Rows& rows = sent.result->rows;
  return sent.due && (sent.in_any_order ? std::multiset(rows.begin(), rows.end()) !=
                                              std::multiset(sent.due->begin(), sent.due->end())
                                        : rows != *sent.due);
}

std::string rows_text(const Rows& rows) {
  constexpr std::size_t most = 10;
  const Rows first(rows.begin(), rows.begin() + static_cast<Number>(std::min(most, rows.size())));
  return fmt::format("{} row(s){}{}{}", rows.size(), rows.empty() ? "" : ": ",
                     fmt::join(first, " "), rows.size() > most ? " ..." : "");
}

Due due_of(const Sent& wrong) {
  const bool is_too_long =
      wrong.due && !wrong.due->empty() &&
      wrong.due->back().find(" rows in all, with the digest ") != std::string::npos;
  if (!wrong.may_lose_rows_instead || !wrong.due || is_too_long) {
    if (wrong.result == nullptr) return {Due::no_error, "no crash and no hang"};
    if (wrong.result->error) return {Due::no_error, "no error"};
  }
  if (is_too_long) refuse_export("a result that is too long to write out");
  const Rows given = wrong.result != nullptr ? wrong.result->rows : Rows{};
  return {.kind = wrong.in_any_order ? Due::rows_in_any_order : Due::rows,
          .words = rows_text(*wrong.due),
          .wanted_rows = *wrong.due,
          .right_rows = static_cast<std::size_t>(std::ranges::mismatch(*wrong.due, given).in1 -
                                                 wrong.due->begin())};
}

StockStatements statements_of(const std::vector<Sent>& sent) {
  StockStatements statements;
  for (const Sent& each : sent) statements.push_back(each.statement);
  return statements;
}

std::optional<Demonstration> up_to_the_first_wrong(std::vector<Sent> sent) {
  const auto wrong = std::ranges::find_if(sent, is_wrong);
  if (wrong == sent.end()) return std::nullopt;
  sent.erase(wrong + 1, sent.end());
  return Demonstration{statements_of(sent), due_of(sent.back())};
}

bool leaves_a_transaction_open(const Statements& steps) {
  return !steps.empty() && steps.front().sql.starts_with("BEGIN") &&
         steps.back().sql.find("COMMIT") == std::string::npos;
}

// The operation's. A writer outdates what another run, or a prediction, gives.
std::vector<Sent> steps_of(const Script& script, const Run& run, const Run& other) {
  return sent_by(Session::under_test, script.steps, run.steps,
                 run.had_a_writer ? std::vector<Result>{} : other.steps,
                 run.had_a_writer && !script.has_fixed_predictions ? decltype(run.predictions){}
                                                                   : run.predictions);
}

// Only the wrong ones, since a right one may need a function in C.
std::vector<Sent> observations_of(const Script& script, const Run& run, const Run& other) {
  if (run.observations.empty()) return {};
  const bool is_whole = !run.error && !run.may_be_half_done;
  std::vector<Sent> sent =
      sent_by(Session::under_test, is_whole ? script.observations : script.observations_after_error,
              run.observations,
              is_whole && !run.had_a_writer ? other.observations : std::vector<Result>{}, {});
  std::erase_if(sent, std::not_fn(is_wrong));
  if (leaves_a_transaction_open(script.steps)) sent.insert(sent.begin(), unjudged("COMMIT"));
  return sent;
}

// Each actor's statements, in the order that the turn went round.
std::vector<Sent> interleaved(const Execution& execution, const Run& run,
                              std::vector<Sent> operation) {
  const Script& script = execution.script;
  std::vector<std::vector<Sent>> actors{std::move(operation)};
  for (std::size_t index = 0; index < run.actors.size(); ++index) {
    const ActorScript& actor = script.actors[index];
    const bool is_a_copy = actor.role == Role::copies && !run.had_a_writer;
    actors.push_back(
        sent_by(static_cast<Session>(index + 1), actor.steps, run.actors[index].steps,
                is_a_copy ? execution.streamified.clean.steps : run.actors[index].alone, {}));
  }
  std::vector<Sent> sent;
  std::vector<std::size_t> done(actors.size());
  const auto take = [&](int actor, std::size_t end) {
    for (std::size_t& next = done.at(actor); next < std::min(end, actors[actor].size()); ++next)
      sent.push_back(actors[actor][next]);
  };
  const std::vector<Switch> switches = switches_of(execution.tested, execution.relations);
  std::set<const Switch*> taken;
  int current = 0;
  for (const TraceRecord& turn : run.trace) {
    if (turn.mark != Mark::turn) continue;
    current = turn.count;
    if (static_cast<TurnCause>(turn.requested) == TurnCause::finish) {
      take(turn.actor, SIZE_MAX);
      if (leaves_a_transaction_open(turn.actor == 0 ? script.steps
                                                    : script.actors.at(turn.actor - 1).steps))
        sent.push_back(unjudged("COMMIT", static_cast<Session>(turn.actor)));
      continue;
    }
    const auto change = std::ranges::find_if(switches, [&](const Switch& other) {
      return other.gate == TurnCause::step_gate && other.actor == turn.actor &&
             other.to == current && std::max<std::size_t>(other.step, 1) == turn.statement + 1U &&
             !taken.contains(&other);
    });
    if (static_cast<TurnCause>(turn.requested) != TurnCause::step_gate ||
        change == switches.end() || change->then != Ending::go_on)
      refuse_export("a backend that stops in the middle of a statement");
    taken.insert(&*change);
    take(turn.actor, change->step);
  }
  take(current, SIZE_MAX);
  return sent;
}

std::vector<Sent> attaching(const Injection& injection) {
  std::vector<Sent> sent;
  for (const std::string& sql : sql_to_attach(injection)) sent.push_back(unjudged(sql));
  return sent;
}

Sent detaching() {
  return unjudged("SELECT inj_io_short_read_detach()");
}

// The last of `sent` has failed as it should. What is left must be sound, and a second try right.
std::optional<Demonstration> after_a_due_error(const Execution& execution, const Run& run,
                                               std::vector<Sent> sent) {
  const Outcome& outcome = execution.streamified;
  sent.back().statement.may_fail = true;
  sent += {unjudged("ROLLBACK"), detaching()};
  sent += observations_of(execution.script, run, outcome.clean);
  if (outcome.retry && retry_goes_on(execution.script)) {
    sent += steps_of(execution.script, *outcome.retry, outcome.clean) +
            observations_of(execution.script, *outcome.retry, outcome.clean);
  }
  if (auto shown = up_to_the_first_wrong(sent)) return shown;
  if (run.crash_or_hang)
    return Demonstration{statements_of(sent), {Due::no_error, "no crash and no hang"}};
  if (run.warnings.empty()) return std::nullopt;
  return Demonstration{statements_of(sent), {Due::no_warning, "no warning"}};
}

std::optional<Demonstration> under_a_signal(const Execution& execution, const Run& run,
                                            const Injection& injection) {
  std::vector<Sent> sent;
  for (std::size_t index = 0; index <= injection.step; ++index) {
    if (index == injection.step) sent += attaching(injection);
    sent.push_back(unjudged(execution.script.steps.at(index).sql));
  }
  const bool is_a_cancel = injection.kind == Injection::cancel;
  sent.back().statement.signalled_by = is_a_cancel ? "pg_cancel_backend" : "pg_terminate_backend";
  const bool has_failed = injection.step < run.steps.size() && run.steps[injection.step].error;
  if (run.crash_or_hang && (!is_a_cancel || !has_failed))
    return Demonstration{statements_of(sent), {Due::no_crash, "no crash"}};
  if (!has_failed)
    return Demonstration{statements_of(sent), {Due::signal_error, "the signal ends the statement"}};
  return is_a_cancel ? after_a_due_error(execution, run, sent) : std::nullopt;
}

// The first step that reads must fail. If it does, the steps must succeed once reads do again.
std::optional<Demonstration> under_failing_reads(const Execution& execution, const Run& run,
                                                 const Injection& injection) {
  const Outcome& outcome = execution.streamified;
  std::vector<Sent> sent = steps_of(execution.script, run, outcome.clean);
  const auto needs_the_read = [&](const TraceRecord& record) {
    return is_visit(record) && record.relation >= 0 &&
           execution.relations[record.relation] == injection.address.word("relation") &&
           record.block == injection.address.number("block");
  };
  const auto visit = std::ranges::find_if(outcome.clean.trace, needs_the_read);
  const bool has_failed_rightly = run.error && run.error->sqlstate == "58030";
  if (!has_failed_rightly && visit == outcome.clean.trace.end()) return std::nullopt;
  if (!has_failed_rightly) sent.resize(std::min<std::size_t>(sent.size(), visit->statement + 1));
  for (Sent& each : sent) each.is_judged = false;
  sent = attaching(injection) + sent;
  if (has_failed_rightly) return after_a_due_error(execution, run, sent);
  return Demonstration{statements_of(sent), {Due::read_error, "an error that the read failed"}};
}

std::optional<Demonstration> by_a_result(const Execution& execution,
                                         const std::optional<Injection>& injection) {
  const Script& script = execution.script;
  const Run& clean = execution.streamified.clean;
  const Run& legacy = execution.legacy.clean;
  if (auto shown = up_to_the_first_wrong(steps_of(script, clean, legacy) +
                                         observations_of(script, clean, legacy)))
    return shown;
  const std::optional<Run>& run = execution.streamified.faulted;
  if (!run) return std::nullopt;
  if (injection && injection->kind != Injection::short_reads) {
    if (is_scheduled(*run)) refuse_export("other sessions around a failed read or a signal");
    return (injection->is_a_signal() ? under_a_signal : under_failing_reads)(execution, *run,
                                                                             *injection);
  }
  std::vector<Sent> sent = interleaved(execution, *run, steps_of(script, *run, clean));
  for (Sent& each : sent) each.may_lose_rows_instead = injection.has_value();
  if (injection) sent = attaching(*injection) + sent + std::vector{detaching()};
  return up_to_the_first_wrong(sent + observations_of(script, *run, clean));
}

StockStatements whole_transaction(const Statements& steps) {
  StockStatements statements;
  for (const Statement& step : steps) statements.push_back({step.sql});
  if (leaves_a_transaction_open(steps)) statements.push_back({"COMMIT"});
  return statements;
}

// The last statement gives how much the steps have added to the counter.
StockStatements counting(const std::string& counter, const StockStatements& steps) {
  const StockStatement flush{"SELECT pg_stat_force_next_flush()"};
  return StockStatements{
             flush, {fmt::format("SELECT set_config('test.before', ({})::text, false)", counter)}} +
         steps +
         StockStatements{
             flush,
             {fmt::format("SELECT ({})\n  - current_setting('test.before')::int8", counter)}};
}

Demonstration by_ring_accesses(const Execution& execution) {
  const Number ringed =
      std::ranges::count_if(execution.legacy.clean.trace, [](const TraceRecord& record) {
        return record.relation >= 0 && record.ring_blocks > 0 &&
               (record.mark == Mark::read || record.mark == Mark::visit);
      });
  return {counting("SELECT sum(hits + reads) FROM pg_stat_io\n  WHERE context IN ('bulkread', "
                   "'vacuum') AND backend_type = 'client backend'",
                   whole_transaction(execution.script.steps)),
          {.kind = Due::at_least,
           .words = fmt::format("{} block(s) accessed through a ring", ringed),
           .bound = ringed}};
}

Demonstration by_cached_blocks(const Execution& execution) {
  const Number cached = execution.legacy.clean.relations.front().newly_cached;
  const Number with_the_bug = execution.streamified.clean.relations.front().newly_cached;
  const std::string& relation = execution.relations.front();
  return {
      whole_transaction(execution.script.steps) +
          StockStatements{{fmt::format("SELECT count(*) FROM pg_buffercache WHERE relfilenode = "
                                       "pg_relation_filenode({}) AND relforknumber = 0",
                                       sql::quote_literal(relation))}},
      {.kind = Due::at_most,
       .words = fmt::format("about {} block(s) of {} left in shared buffers", cached, relation),
       .bound = (cached + with_the_bug) / 2}};
}

// With the cost delay each block takes a tenth of a second or more, so the timeout comes in the
// first few. Cached blocks keep look-ahead short.
Demonstration by_a_timeout(const Execution& execution) {
  const std::string relation = sql::quote_literal(execution.relations.front());
  const Number blocks = std::ssize(visited_blocks(execution.streamified.clean));
  return {
      StockStatements{{fmt::format("SELECT pg_prewarm({})", relation)}} +
          counting(fmt::format("pg_stat_get_blocks_fetched({}::regclass)", relation),
                   {{"SET vacuum_cost_delay = 100; SET vacuum_cost_limit = 1; SET "
                     "statement_timeout = 1000"},
                    {.sql = execution.script.steps.front().sql, .may_fail = true},
                    {"RESET statement_timeout"}}),
      {.kind = Due::at_most,
       .words = fmt::format("fewer than all {} blocks read after a timeout at the start", blocks),
       .bound = blocks - 1}};
}

}  // namespace

Demonstration demonstration_of(const Execution& execution, const Failure& failure,
                               const std::optional<Injection>& injection) {
  const auto is = [&](const char* detail) {
    return failure.signature.find(detail) != std::string::npos;
  };
  const bool is_undisturbed = !injection && execution.tested.schedule.empty();
  if (is_undisturbed && (is("/current-strategy/missing") || is("/same-side-effects/no-strategy")))
    return by_ring_accesses(execution);
  if (is_undisturbed && failure.property == "ring-footprint") return by_cached_blocks(execution);
  if (auto shown = by_a_result(execution, injection)) return *shown;
  if (is_undisturbed && failure.property == "no-crash" &&
      !execution.streamified.clean.warnings.empty())
    return {whole_transaction(execution.script.steps), {Due::no_warning, "no warning"}};
  if (is_undisturbed && is("/no-check-for-interrupts") && execution.script.due.delay_points &&
      execution.relations.front() == "t" && execution.script.steps.size() == 1)
    return by_a_timeout(execution);
  refuse_export(failure.breach ? "a view from inside the stream"
                               : "a look at pages, locks or counters of both builds");
}

}  // namespace streamcheck
