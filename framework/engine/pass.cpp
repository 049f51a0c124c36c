#include "framework/engine/pass.h"

#include "framework/model/schema.h"

namespace streamcheck {
namespace {

bool compares_pages(const Script& script) {
  return script.effect == Effect::writes || script.effect == Effect::maintains;
}

class PassRunner {
 public:
  PassRunner(Rig& rig, const Job& job, Pass pass) : rig_(rig), job_(job), pass_(pass) {}

  Run run() {
    try {
      set_up();
      run_steps();
      inspect();
      observe();
    } catch (const ServerLost& lost) {
      drain();
      run_.loss = lost.loss;
    } catch (const UnfitCase&) {
      rig_.discard();
      throw;
    }
    if (run_.loss || run_.pins_left > 0) rig_.discard();
    return std::move(run_);
  }

 private:
  Control& control() { return rig_.cluster().control(); }
  faults::Plan& plan() { return rig_.cluster().plan(); }

  void set_up() {
    const Script& script = job_.script;
    const bool goes_on = pass_ == Pass::retry &&
                         (script.effect == Effect::none || script.effect == Effect::maintains);
    if (pass_ != Pass::retry) rig_.start_for(job_.tested);
    if (script.needs_sole_connection) rig_.sessions().close_second();
    if (!goes_on) rig_.provide_fixture(script);
    if (script.effect != Effect::none) rig_.spoil_fixture();
    watch_relations(control(), job_.tested, job_.target);

    // A retry finds the buffers as the failure left them, so nothing may read them first.
    if (!goes_on) look_before_steps();
    prepare_steps(rig_, job_, !goes_on);
    for (int index = 0; index < control().relation_count; ++index) {
      run_.relations.push_back({.blocks_before = control().relations[index].blocks});
    }
  }

  void look_before_steps() {
    const Script& script = job_.script;
    for (std::size_t index = 0; index < script.steps.size(); ++index) {
      const std::string& query = script.steps[index].predicted_by;
      if (!query.empty()) run_.predictions[index] = {rig_.require({query})};
    }
    survey();
    if (pass_ == Pass::clean && !script.states_query.empty())
      run_.states = rig_.require({script.states_query});
    if (compares_pages(script)) {
      run_.pages_before = page_digests();
      wal_start_ = rig_.require({"SELECT pg_current_wal_insert_lsn()"}).at(0);
    }
  }

  void survey() {
    if (!job_.script.survey_query.empty()) run_.survey = rig_.require({job_.script.survey_query});
  }

  void arm() {
    if (pass_ != Pass::retry)
      events_ = arm_events(control(), job_.tested, job_.target, pass_ == Pass::faulted);
    for (const PendingEvent& event : events_) {
      if (!event.sql.empty()) rig_.sessions().connection(Session::second);
    }
    arm_faults(plan(), pass_ == Pass::faulted ? job_.tested.faults : Entries{}, job_.target);
    rig_.sessions().connection(Session::under_test).take_warnings();
    reads_at_start_ = static_cast<std::uint32_t>(plan().reads.appended());
    plan().armed = true;
    control().mode = mode_of(job_.side, job_.target);
  }

  void run_steps() {
    arm();
    Sessions& sessions = rig_.sessions();
    Connection& backend = sessions.connection(Session::under_test);
    for (const Statement& step : job_.script.steps) {
      statement_ = run_.steps.size();
      if (job_.before_step) job_.before_step(pass_, statement_, backend.backend_pid());
      run_.steps.push_back(sessions.execute(step.session, step.sql, [this] { serve_probe(); }));
      drain();
      run_.error = run_.steps.back().error;
      if (run_.error) break;
    }
    if (backend.in_transaction()) {
      sessions.execute(Session::under_test, run_.error ? "ROLLBACK" : "COMMIT",
                       [this] { serve_probe(); });
    }
    if (const auto error = sessions.finish_events([this] { drain(); })) {
      if (!is_out_of_buffers(*error)) refuse_event(error->message);
      sessions.close_second();
      run_.event_starved = true;
    }
    require_events_to_commit();
    run_.warnings = backend.take_warnings();
  }

  [[noreturn]] void refuse_event(const std::string& problem) const {
    throw CannotTest(
        fmt::format("{}: an event failed: {}",
                    last_event_origin_.empty() ? job_.target.name : last_event_origin_, problem),
        "Correct its SQL. It runs as one transaction in a second connection, in the middle of the "
        "operation.");
  }

  // Its locks would stall the operation, which would look like a hang.
  void require_events_to_commit() {
    Sessions& sessions = rig_.sessions();
    if (!sessions.has_second() || sessions.event_has_failed()) return;
    const Connection& second = sessions.connection(Session::second);
    if (!second.busy() && second.in_transaction()) refuse_event("it leaves a transaction open");
  }

  void serve_probe() {
    drain();
    require_events_to_commit();
    const int requested = control().requested_event;
    if (requested == no_event || rig_.sessions().connection(Session::second).busy()) return;
    rig_.spoil_fixture();
    if (!rig_.sessions().event_has_failed()) last_event_origin_ = events_.at(requested).origin;
    rig_.sessions().start_event(events_.at(requested).sql);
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
    rig_.require({"SELECT streamcheck.inspect()"});
    disarm(rig_.cluster());
    drain();
    rig_.note_callbacks(run_.trace);
    for (std::size_t index = 0; index < run_.relations.size(); ++index) {
      run_.relations[index].file_number = plan().file_numbers[index];
      run_.relations[index].blocks_after = control().relations[index].blocks;
      run_.relations[index].newly_cached = control().relations[index].newly_cached;
    }
    run_.shared_pool = control().shared_pool;
    run_.local_pool = control().local_pool;
    run_.pins_left = control().pins_left;
    if (corrupted_a_map(run_)) rig_.spoil_fixture();
  }

  void observe() {
    const Script& script = job_.script;
    if (!run_.error) {
      if (!wal_start_.empty()) {
        run_.wal_blocks = rows_or_error(
            fmt::format("SELECT DISTINCT streamcheck.wal_blocks('{}') ORDER BY 1", wal_start_));
        run_.pages_after = page_digests();
      }
      // It could not look before the steps, which have changed nothing.
      if (pass_ == Pass::retry && script.effect == Effect::none) survey();
      if (!script.must_visit_query.empty())
        run_.must_visit = rig_.require({script.must_visit_query});
      if (script.states_of) run_.states += script.states_of(run_);
      if (script.crashes_before_observing) rig_.crash_and_recover();
    }
    for (const Statement& query :
         run_.error ? script.observations_after_error : script.observations) {
      run_.observations.push_back(rig_.sessions().execute(query.session, query.sql));
    }
  }

  Rows page_digests() {
    return rows_or_error(
        fmt::format("SELECT streamcheck.page_digests({})", rig_.first_transaction()));
  }

  // The code under test may have left pages that can't be read, and that is a difference to report.
  Rows rows_or_error(const std::string& sql) {
    Result result = rig_.sessions().execute(Session::under_test, sql);
    if (result.error && is_out_of_buffers(*result.error)) throw UnfitCase();
    return result.error ? Rows{result.error->message} : std::move(result.rows);
  }

  Rig& rig_;
  const Job& job_;
  Pass pass_;
  Run run_;
  std::vector<PendingEvent> events_;
  std::string last_event_origin_;
  std::string wal_start_;
  std::uint32_t reads_at_start_ = 0;
  std::size_t statement_ = 0;
};

}  // namespace

void prepare_steps(Rig& rig, const Job& job, bool resets_cache) {
  const Settings chosen = rig.server().supported(settings_among(job.tested, session_settings()));
  std::string sql;
  for (const Parameter& setting : session_settings()) {
    const auto found = chosen.find(setting.name);
    sql += fmt::format("SET {} = {}; ", setting.name,
                       found != chosen.end() ? found->second : "DEFAULT");
  }
  rig.require({sql + fmt::format("SELECT streamcheck.prepare({})", resets_cache)});
}

Run run_pass(Rig& rig, const Job& job, Pass pass) {
  return PassRunner(rig, job, pass).run();
}

}  // namespace streamcheck
