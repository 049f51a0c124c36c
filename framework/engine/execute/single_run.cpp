#include "framework/engine/execute/single_run.h"

#include <fmt/core.h>

#include "framework/model/cases/schema.h"

namespace streamcheck {
namespace {

constexpr std::size_t max_trace_records = 2'000'000;

bool compares_pages(const Script& script) {
  return script.effect == Effect::writes || script.effect == Effect::maintains;
}

class SingleRun {
 public:
  SingleRun(ReusedCluster& reused, const RunInput& input, RunKind kind)
      : reused_(reused), input_(input), kind_(kind) {}

  Run run() {
    try {
      set_up();
      run_steps();
      end_phase("steps");
      inspect();
      observe();
      end_phase("checks");
    } catch (const ServerLost& lost) {
      drain();
      run_.loss = lost.loss;
      end_phase("steps");
    } catch (...) {
      reused_.discard();
      throw;
    }
    if (run_.loss || run_.pins_left > 0) reused_.discard();
    return std::move(run_);
  }

 private:
  Control& control() { return reused_.cluster().control(); }
  faults::Plan& plan() { return reused_.cluster().plan(); }

  void end_phase(const char* name) {
    reused_.phases[name] += std::exchange(in_phase_, {}).elapsed().count();
  }

  // What an earlier run of the case has got through with is never a reason to stop this one.
  [[nodiscard]] int room() const { return input_.earlier_run != nullptr ? 2 : 1; }

  // A user's statement may rightly work for long without a block, unless an earlier run did not.
  [[nodiscard]] StatementLimits limits_of_steps() const {
    const Seconds limit = input_.options.statement_limit;
    StatementLimits limits{limit};
    limits.result_bytes *= room();
    if (input_.earlier_run != nullptr) {
      const Seconds earlier(input_.earlier_run->longest_step_seconds);
      limits.in_all = std::max(limit, 3 * earlier);
      limits.without_progress = limit / 10 + 10 * earlier;
    } else if (input_.target.sql.empty()) {
      limits.without_progress = limit / 4;
    }
    return limits;
  }

  void set_up() {
    const Script& script = input_.script;
    const bool goes_on = kind_ == RunKind::retry &&
                         (script.effect == Effect::none || script.effect == Effect::maintains);
    if (kind_ != RunKind::retry) reused_.start_for(input_.tested, input_.options.statement_limit);
    end_phase("restarts");
    if (script.needs_sole_connection) reused_.sessions().close_second();
    if (!goes_on) reused_.provide_fixture(script);
    if (script.effect != Effect::none) reused_.invalidate_fixture();
    end_phase("fixtures");
    watch_relations(control(), input_.tested, input_.target);

    // A retry finds the buffers as the failure left them, so nothing may read them first.
    if (!goes_on) look_before_steps();
    prepare_steps(reused_, input_, !goes_on);
    for (int index = 0; index < control().relation_count; ++index) {
      run_.relations.push_back({.blocks_before = control().relations[index].blocks});
    }
    end_phase("checks");
  }

  void look_before_steps() {
    const Script& script = input_.script;
    for (std::size_t index = 0; index < script.steps.size(); ++index) {
      const std::string& query = script.steps[index].predicted_by;
      if (!query.empty()) run_.predictions[index] = {reused_.require({query})};
    }
    survey();
    if (kind_ == RunKind::clean && !script.states_query.empty())
      run_.states = reused_.require({script.states_query});
    if (compares_pages(script)) {
      run_.pages_before = page_digests();
      wal_start_ = reused_.require({"SELECT pg_current_wal_insert_lsn()"}).at(0);
    }
  }

  void survey() {
    if (!input_.script.survey_query.empty())
      run_.survey = reused_.require({input_.script.survey_query});
  }

  void arm() {
    if (kind_ != RunKind::retry)
      events_ = arm_events(control(), input_.tested, input_.target, kind_ == RunKind::faulted);
    for (const PendingEvent& event : events_) {
      if (!event.sql.empty()) reused_.sessions().connection(Session::second);
    }
    arm_faults(plan(), kind_ == RunKind::faulted ? input_.tested.faults : Entries{}, input_.target);
    reused_.sessions().connection(Session::under_test).take_warnings();
    reads_at_start_ = static_cast<std::uint32_t>(plan().reads.appended());
    plan().armed = true;
    control().mode = mode_of(input_.side, input_.target);
  }

  void run_steps() {
    arm();
    Sessions& sessions = reused_.sessions();
    Connection& backend = sessions.connection(Session::under_test);
    const StatementLimits usual_limits = std::exchange(sessions.limits, limits_of_steps());
    for (const Statement& step : input_.script.steps) {
      statement_ = run_.steps.size();
      if (input_.options.before_step)
        input_.options.before_step(kind_, statement_, backend.backend_pid());
      const Stopwatch stopwatch;
      run_.steps.push_back(reused_.execute(step, [this] { serve_probe(); }));
      run_.longest_step_seconds = std::max(run_.longest_step_seconds, stopwatch.elapsed().count());
      drain();
      run_.error = run_.steps.back().error;
      if (run_.error) break;
    }
    if (backend.in_transaction()) {
      sessions.execute(Session::under_test, run_.error ? "ROLLBACK" : "COMMIT",
                       [this] { serve_probe(); });
    }
    sessions.limits = usual_limits;
    if (const auto error = sessions.finish_events([this] { drain(); })) {
      if (!is_out_of_buffers(*error)) refuse_event(error->message);
      sessions.close_second();
      run_.event_ran_out_of_buffers = true;
    }
    require_events_to_commit();
    run_.warnings = backend.take_warnings();
  }

  [[noreturn]] void refuse_event(const std::string& problem) const {
    throw TargetBroken(
        fmt::format("{}: an event failed: {}",
                    last_event_origin_.empty() ? input_.target.name : last_event_origin_, problem),
        "Correct its SQL. It runs as one transaction in a second connection, in the middle of the "
        "operation.");
  }

  // Its locks would stall the operation, which would look like a hang.
  void require_events_to_commit() {
    Sessions& sessions = reused_.sessions();
    if (!sessions.has_second() || sessions.event_has_failed()) return;
    const Connection& second = sessions.connection(Session::second);
    if (!second.busy() && second.in_transaction()) refuse_event("it leaves a transaction open");
  }

  void serve_probe() {
    drain();
    if (const std::size_t limit = room() * max_trace_records; run_.trace.size() > limit) {
      throw ServerLost(
          {false, "runaway",
           fmt::format(
               "the steps ask for, read and visit blocks more often than the limit of {} times",
               limit),
           true});
    }
    require_events_to_commit();
    const int requested = control().requested_event;
    if (requested == no_event || reused_.sessions().connection(Session::second).busy()) return;
    reused_.invalidate_fixture();
    if (!reused_.sessions().event_has_failed()) last_event_origin_ = events_.at(requested).origin;
    reused_.sessions().start_event(events_.at(requested).sql);
  }

  void drain() {
    control().trace.drain([&](TraceRecord record) {
      record.statement = static_cast<std::uint16_t>(statement_);
      record.reads_before -= reads_at_start_;
      if (record.mark == Mark::event)
        run_.raced |= record.overlapped || events_.at(record.count).races;
      run_.trace.push_back(record);
    });
    plan().reads.drain([&](const faults::Read& read) { run_.reads.push_back(read); });
  }

  // The plan stays armed until the reads that a failed stream left in flight have finished.
  void inspect() {
    control().mode = {};
    reused_.require({"SELECT streamcheck.inspect()"});
    disarm(reused_.cluster());
    drain();
    reused_.note_callbacks(run_.trace);
    for (std::size_t index = 0; index < run_.relations.size(); ++index) {
      run_.relations[index].file_number = plan().file_numbers[index];
      run_.relations[index].blocks_after = control().relations[index].blocks;
      run_.relations[index].newly_cached = control().relations[index].newly_cached;
    }
    run_.shared_pool = control().shared_pool;
    run_.local_pool = control().local_pool;
    run_.pins_left = control().pins_left;
    if (corrupted_a_map(run_)) reused_.invalidate_fixture();
  }

  void observe() {
    const Script& script = input_.script;
    if (!run_.error) {
      if (!wal_start_.empty()) {
        run_.wal_blocks = rows_or_error(
            fmt::format("SELECT DISTINCT streamcheck.wal_blocks('{}') ORDER BY 1", wal_start_));
        run_.pages_after = page_digests();
      }
      // It could not look before the steps, which have changed nothing.
      if (kind_ == RunKind::retry && script.effect == Effect::none) survey();
      if (!script.must_visit_query.empty())
        run_.must_visit = reused_.require({script.must_visit_query});
      if (script.states_of) run_.states += script.states_of(run_);
      if (script.crashes_before_observing) reused_.crash_and_recover();
    }
    for (const Statement& query :
         run_.error ? script.observations_after_error : script.observations) {
      run_.observations.push_back(reused_.execute(query));
    }
  }

  Rows page_digests() {
    return rows_or_error(
        fmt::format("SELECT streamcheck.page_digests({})", reused_.first_transaction()));
  }

  // The code under test may have left pages that can't be read, and that is a difference to report.
  Rows rows_or_error(const std::string& sql) {
    Result result = reused_.sessions().execute(Session::under_test, sql);
    if (result.error && is_out_of_buffers(*result.error)) throw UnfitCase();
    run_.pages_unreadable |= result.error.has_value();
    return result.error ? Rows{result.error->message} : std::move(result.rows);
  }

  ReusedCluster& reused_;
  const RunInput& input_;
  RunKind kind_;
  Run run_;
  std::vector<PendingEvent> events_;
  std::string last_event_origin_;
  std::string wal_start_;
  std::uint32_t reads_at_start_ = 0;
  std::size_t statement_ = 0;
  Stopwatch in_phase_;
};

}  // namespace

void prepare_steps(ReusedCluster& reused, const RunInput& input, bool resets_cache) {
  const Settings chosen =
      reused.server().supported(settings_among(input.tested, session_settings()));
  std::string sql;
  for (const Parameter& setting : session_settings()) {
    const auto found = chosen.find(setting.name);
    sql += fmt::format("SET {} = {}; ", setting.name,
                       found != chosen.end() ? found->second : "DEFAULT");
  }
  reused.require({sql + fmt::format("SELECT streamcheck.prepare({})", resets_cache)});
}

Run execute_clean_run(ReusedCluster& reused, const RunInput& input) {
  Run run = execute_run(reused, input, RunKind::clean);
  if (run.loss && run.loss->needs_repeat) run = execute_run(reused, input, RunKind::clean);
  if (!run.loss || !run.loss->beyond_a_limit || input.earlier_run != nullptr ||
      input.target.sql.empty())
    return run;
  const std::string& origin = reused.last_origin();
  throw TargetBroken(
      fmt::format("{}: {}", origin.empty() ? input.target.name : origin, run.loss->detail),
      "Make the statement or its parameters smaller. The legacy side is beyond the limit, so no "
      "stream is to blame.");
}

Run execute_run(ReusedCluster& reused, const RunInput& input, RunKind kind) {
  return SingleRun(reused, input, kind).run();
}

}  // namespace streamcheck
