#include "framework/engine/execute/single_run.h"

#include <fmt/format.h>

#include "framework/engine/execute/actor_sessions.h"
#include "framework/engine/execute/code_watch.h"
#include "framework/engine/execute/fault_aftermath.h"
#include "framework/engine/execute/step_runner.h"
#include "framework/evidence/runs.h"
#include "framework/schema/schema.h"
#include "framework/server/server_log.h"
#include "framework/sql/quoting.h"

namespace streamcheck {
namespace {

constexpr std::size_t max_trace_records = 2'000'000;

bool compares_pages(const Script& script) {
  return script.effect == Effect::writes || script.effect == Effect::maintains;
}

// A writer has its own expectation, and one that tidies holds pins only while it runs.
bool pins_may_have_mattered(const Script& script, const Run& run) {
  const std::vector<std::string>& relations = script.skips_pinned_pages_of;
  for (std::size_t index = 0; index < run.actors.size() && !relations.empty(); ++index) {
    const ActorScript& actor = script.actors[index];
    const ActorRun& done = run.actors[index];
    const bool may_hold_pins =
        actor.role == Role::tidies ? done.gave_way : done.has_begun && actor.role != Role::writes;
    if (may_hold_pins &&
        (actor.relation.empty() || std::ranges::count(relations, actor.relation) > 0))
      return true;
  }
  return false;
}

// Before 18, zero_damaged_pages also fills a read past the end of the file.
bool went_on_after_damage(const Case& tested, const Run& run) {
  const std::set<std::string> fired = names_of_kinds(fired_kinds(run));
  return is_on(tested, "zero_damaged_pages")
             ? fired.contains("corrupt") || fired.contains("eof")
             : is_on(tested, "ignore_checksum_failure") && fired.contains("corrupt");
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
      if (!run_.lost_its_fixture) observe();
      if (must_exit_cleanly()) FaultAftermath::end_the_session(reused_);
      end_phase("checks");
    } catch (const ServerLost& lost) {
      drain();
      run_.crash_or_hang = lost.crash_or_hang;
      // Known bugs have these titles, and must not hide another bug that needs no such fault.
      if (std::string& title = run_.crash_or_hang->title;
          (title.starts_with("assert-") || title.starts_with("panic-")) &&
          (fired_kinds(run_) & bit_of(faults::Kind::open_fails)) != 0)
        title += "-after-open-fails";
      end_phase("steps");
    } catch (...) {
      code_watch_.reset();
      reused_.discard();
      throw;
    }
    if (run_.crash_or_hang || run_.pins_left > 0) reused_.discard();
    return std::move(run_);
  }

 private:
  Control& control() { return reused_.cluster().control(); }
  faults::Plan& plan() { return reused_.cluster().plan(); }

  [[nodiscard]] bool is_clean() const { return kind_ == RunKind::clean; }

  void end_phase(const char* name) {
    reused_.phases[name] += std::exchange(in_phase_, {}).elapsed().count();
  }

  // What an earlier run of the case has got through with is never a reason to stop this one.
  [[nodiscard]] int room() const { return input_.earlier_run != nullptr ? 2 : 1; }

  // A loop that never ends would take seconds to fill the whole trace.
  [[nodiscard]] std::size_t most_trace_records() const {
    if (input_.earlier_run == nullptr) return max_trace_records;
    return std::min(room() * max_trace_records,
                    max_trace_records / 10 + 50 * records_in(*input_.earlier_run));
  }

  // A user's statement may rightly work for long without a block, unless an earlier run did not.
  [[nodiscard]] StatementLimits limits_of_steps() const {
    const Seconds limit = input_.options.statement_limit;
    StatementLimits limits{limit};
    limits.result_bytes *= room();
    if (input_.earlier_run != nullptr) {
      const Seconds earlier(input_.earlier_run->longest_step_seconds);
      limits.in_all = std::max(std::min(limit, limit / 5 + 20 * earlier), 3 * earlier);
      limits.without_progress = limit / 10 + 10 * earlier;
    } else if (input_.target.sql.empty()) {
      limits.without_progress = limit / 4;
    }
    return limits;
  }

  void set_up() {
    const Script& script = input_.script;
    const bool goes_on =
        kind_ == RunKind::retry && !input_.failed_run->lost_its_fixture && retry_goes_on(script);
    if (kind_ != RunKind::retry)
      reused_.start_for(input_.tested, input_.target, input_.options.statement_limit);
    end_phase("restarts");
    if (script.needs_sole_connection) reused_.sessions().close_all_but_the_first();
    if (!goes_on) reused_.provide_fixture(script);
    if (script.effect != Effect::none) reused_.invalidate_fixture();
    if (input_.options.flushes_first) reused_.require({"SELECT streamcheck.checkpoint()"});
    end_phase("fixtures");
    watch_relations(control(), input_.tested, input_.target);
    control().keeps_dirty_pages = script.keeps_dirty_pages;

    // A retry finds the buffers as the failure left them, so nothing may read them first.
    if (!goes_on) look_before_steps();
    if (kind_ == RunKind::faulted && input_.follows_schedule)
      run_.actors = prepare_actors(reused_, input_);
    if (kind_ == RunKind::faulted) aftermath_.emplace(reused_, input_, run_);
    prepare_steps(reused_, input_, !goes_on, is_clean());
    for (int index = 0; index < control().relation_count; ++index) {
      const WatchedRelation& watched = control().relations[index];
      run_.relations.push_back({.blocks_before = watched.blocks, .temporary = watched.temporary});
    }
    end_phase("checks");
  }

  void look_before_steps() {
    const Script& script = input_.script;
    for (std::size_t index = 0; index < script.steps.size(); ++index) {
      const std::string& query = script.steps[index].predicted_by;
      if (query.empty()) continue;
      run_.predictions[index] = script.has_fixed_predictions && input_.earlier_run != nullptr
                                    ? input_.earlier_run->predictions.at(index)
                                    : Result{reused_.require({query})};
    }
    survey();
    if (kind_ == RunKind::clean && !script.states_query.empty())
      run_.states = reused_.require({script.states_query});
    if (compares_pages(script)) run_.pages_before = page_digests(false);
    if (compares_pages(script) || (is_clean() && script.effect != Effect::none))
      wal_start_ = reused_.require({"SELECT pg_current_wal_insert_lsn()"}).at(0);
  }

  void survey() {
    if (!input_.script.survey_query.empty())
      run_.survey = reused_.require({input_.script.survey_query});
  }

  void run_steps() {
    steps_.emplace(reused_, input_, kind_, run_);
    const RunOptions& options = input_.options;
    CodePages* code = reused_.cluster().code();
    if (code != nullptr && options.breakage != nullptr) {
      code_watch_.emplace(*code, *options.breakage);
    } else if (code != nullptr && options.watches_the_patch) {
      code_watch_.emplace(*code);
    }
    const std::size_t log_start = reused_.cluster().log_size();
    try {
      steps_->run(limits_of_steps(), most_trace_records());
    } catch (const ServerLost& lost) {
      end_steps();
      if (aftermath_ && aftermath_->recover_from(lost.crash_or_hang)) return;
      throw;
    }
    end_steps();
    reused_.sessions().await_leaving_io_workers();
    if (aftermath_) aftermath_->replace_a_terminated_session();
    if (is_clean()) run_.log = logged_by(control().actors[0].pid, reused_.cluster().log(log_start));
    run_.may_be_half_done = pins_may_have_mattered(input_.script, run_);
  }

  // No later call is ours to count or to strike, although reads in flight still meet their faults.
  void end_steps() {
    plan().watched_sites = 0;
    stop_watching_code();
    drain();
    run_.callers = reused_.callers();
    take_calls(plan(), input_.tested.faults, run_);
  }

  // What a failed allocation has left half made may show only when the backend exits.
  [[nodiscard]] bool must_exit_cleanly() const {
    if (run_.error && fired_kinds(run_) != 0) return false;  // a further try follows
    const Run& first_try = kind_ == RunKind::retry ? *input_.failed_run : run_;
    return (fired_kinds(first_try) & bit_of(faults::Kind::out_of_memory)) != 0;
  }

  void stop_watching_code() {
    if (!code_watch_) return;
    run_.points_run = code_watch_->points_run();
    run_.reads_before_changed_lines = code_watch_->reads_before_changed_lines(steps_->first_read());
    code_watch_.reset();
  }

  void drain() {
    if (steps_) steps_->drain();
  }

  // The plan stays armed until the reads that a failed stream left in flight have finished.
  void inspect() {
    control().mode = {};
    run_.aftermath = reused_.require({fmt::format("SELECT streamcheck.inspect({})", is_clean())});
    disarm(reused_.cluster());
    // One may have failed a read that was left in flight. The next case must not get the blame.
    reused_.sessions().await_leaving_io_workers();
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
    run_.effects = control().effects;
    run_.went_on_after_damage = went_on_after_damage(input_.tested, run_);
    // Pruning or a hint may have been lost with a page.
    if (corrupted_a_map(run_) || run_.went_on_after_damage ||
        (fired_kinds(run_) & bit_of(faults::Kind::write_fails)) != 0)
      reused_.invalidate_fixture();
  }

  void observe() {
    const Script& script = input_.script;
    const bool is_whole = !run_.error && !run_.may_be_half_done;
    if (is_whole) {
      if (!wal_start_.empty()) look_at_what_was_written();
      // It could not look before the steps, which have changed nothing.
      if (kind_ == RunKind::retry && script.effect == Effect::none) survey();
      if (!script.must_visit_query.empty())
        run_.must_visit = reused_.require({script.must_visit_query});
      if (script.states_of) run_.states += script.states_of(run_);
      if (script.crashes_before_observing) reused_.crash_and_recover();
    }
    for (const Statement& query :
         is_whole ? script.observations : script.observations_after_error) {
      run_.observations.push_back(reused_.execute(query));
    }
  }

  void look_at_what_was_written() {
    const bool at_all_pages = compares_pages(input_.script);
    const bool in_full = input_.options.keeps_pages;
    (at_all_pages ? run_.wal_blocks : run_.logged_blocks) = rows_or_error(
        fmt::format("SELECT DISTINCT streamcheck.wal_blocks('{}') ORDER BY 1", wal_start_));
    std::set<Number> dirtied;
    for (const Sighting& seen : run_.sightings) {
      if (seen.kind == Sighting::dirtied)
        dirtied.insert(place_of_page(seen.relation, seen.fork, seen.block));
    }
    if (at_all_pages) {
      run_.pages_after = page_digests(in_full);
    } else if (!dirtied.empty()) {
      run_.dirtied_pages = page_digests(in_full, fmt::format("'{{{}}}'", fmt::join(dirtied, ",")));
    }
  }

  Rows page_digests(bool in_full, const std::string& places = "NULL") {
    return rows_or_error(fmt::format("SELECT streamcheck.page_digests({}, {}, {})",
                                     reused_.first_transaction(), in_full, places));
  }

  // The code under test may have left pages that can't be read, and that is a difference to report.
  Rows rows_or_error(const std::string& sql) {
    Result result = reused_.sessions().execute(Session::under_test, sql);
    if (result.error && is_out_of_buffers(*result.error)) throw UnfitCase(result.error->message);
    run_.pages_unreadable |= result.error.has_value();
    return result.error ? Rows{result.error->message} : std::move(result.rows);
  }

  ReusedCluster& reused_;
  const RunInput& input_;
  RunKind kind_;
  Run run_;
  std::optional<StepRunner> steps_;
  std::optional<CodeWatch> code_watch_;
  std::optional<FaultAftermath> aftermath_;
  std::string wal_start_;
  Stopwatch in_phase_;
};

}  // namespace

std::string session_settings_sql(const ReusedCluster& reused, const RunInput& input) {
  const Parameters settings = session_settings(input.target);
  const Settings chosen = reused.server().supported_in_a_session(
      settings_among(input.tested, settings), input.target.settings);
  std::string sql;
  for (const Parameter& setting : settings) {
    const auto found = chosen.find(setting.name);
    sql += fmt::format("SET {} = {}; ", setting.name,
                       found != chosen.end() ? sql::quote_literal(found->second) : "DEFAULT");
  }
  return sql;
}

void prepare_steps(ReusedCluster& reused, const RunInput& input, bool resets_cache,
                   bool for_aftermath) {
  // Planning takes locks that a cached plan does not.
  reused.require({(input.script.is_recorded ? "DISCARD PLANS; " : "") +
                  session_settings_sql(reused, input) +
                  fmt::format("SELECT streamcheck.prepare({}, {})", resets_cache, for_aftermath)});
}

Run execute_clean_run(ReusedCluster& reused, const RunInput& input) {
  Run run = execute_run(reused, input, RunKind::clean);
  if (run.crash_or_hang && run.crash_or_hang->needs_repeat)
    run = execute_run(reused, input, RunKind::clean);
  if (!run.crash_or_hang || !run.crash_or_hang->beyond_a_limit || input.earlier_run != nullptr ||
      input.target.sql.empty())
    return run;
  if (input.target.is_recorded) throw UnfitCase(run.crash_or_hang->detail);
  const std::string& origin = reused.last_origin();
  throw TargetBroken(
      fmt::format("{}: {}", origin.empty() ? input.target.name : origin, run.crash_or_hang->detail),
      "Make the statement or its parameters smaller. The legacy side is beyond the limit, so no "
      "stream is to blame.");
}

Run execute_run(ReusedCluster& reused, const RunInput& input, RunKind kind) {
  return SingleRun(reused, input, kind).run();
}

}  // namespace streamcheck
