#include "framework/engine/execute/step_runner.h"

#include <fmt/core.h>

#include "framework/engine/execute/held_reads.h"
#include "framework/evidence/runs.h"
#include "framework/schema/address.h"
#include "framework/schema/settings.h"
#include "framework/server/wait_class.h"
#include "framework/system/interruption.h"

namespace streamcheck {
namespace {

using std::chrono::microseconds;

// Each costs a round through the driver, so the rest of a very long run is let go.
constexpr std::uint32_t max_releases = 5000;

Session session_of(int actor) {
  return static_cast<Session>(actor);
}

TurnOrder first_order(const Script& script, const Run& run) {
  ActorSet present{1};
  ActorSet writers;
  for (std::size_t index = 0; index < run.actors.size(); ++index) {
    present[index + 1] = !script.actors[index].steps.empty();
    writers[index + 1] = script.actors[index].role == Role::writes;
  }
  return {present, writers};
}

}  // namespace

// The earlier run says nothing about how long a writer, or a user's actor, may work.
StatementLimits limits_of_actor(int actor, const RunInput& input, StatementLimits of_the_steps) {
  const bool may_take_longer =
      actor == event_actor ||
      (actor != 0 && actor != no_actor &&
       (!input.target.sql.empty() || input.script.actors.at(actor - 1).role == Role::writes));
  if (!may_take_longer) return of_the_steps;
  StatementLimits limits = of_the_steps;
  limits.in_all = std::max(limits.in_all, input.options.statement_limit);
  if (actor != event_actor)
    limits.without_progress = std::max(limits.without_progress, limits.in_all / 2);
  return limits;
}

StepRunner::StepRunner(ReusedCluster& reused, const RunInput& input, RunKind kind, Run& run)
    : reused_(reused),
      input_(input),
      kind_(kind),
      run_(run),
      switches_(is_scheduled(run) ? switches_of(input.tested, input.target.relations)
                                  : std::vector<Switch>{}),
      order_(first_order(input.script, run)) {
  actors_[0] = {&input.script.steps, &operation_};
  for (std::size_t index = 0; index < run.actors.size(); ++index)
    actors_.at(index + 1) = {&input.script.actors[index].steps, &run.actors[index]};

  const bool is_faulted = kind == RunKind::faulted;
  if (kind != RunKind::retry)
    events_ = arm_events(control(), input.tested, input.target, is_faulted);
  arm_block_gates(control(), switches_.all());
  if (input.tested.io_method == "io_uring")
    collections_left_ =
        actor_count * std::ranges::count(switches_.all(), TurnCause::staged_gate, &Switch::gate);
  if (collections_left_ > 0 ||
      std::ranges::any_of(events_, [](const PendingEvent& event) { return !event.sql.empty(); }))
    reused.sessions().execute(Session::second, "SELECT streamcheck.join_run()");

  faults::Plan& plan = reused.cluster().plan();
  const bool has_faults =
      kind != RunKind::clean && has_faults_in_try(input.try_number, input.tested);
  const Entries faults = has_faults ? input.tested.faults : Entries{};
  arm_faults(plan, faults, input.target, input.try_number,
             kind == RunKind::clean && input.options.watches_the_patch);
  arm_holds(plan.holds, has_kind(faults, "delay"),
            is_scheduled(run) || (input.script.holds_reads && input.side.reader == Reader::real),
            switches_.all());
  connection_of(0).take_warnings();
  reads_at_start_ = static_cast<std::uint32_t>(plan.reads.appended());
  plan.armed = true;
  control().mode = mode_of(input.side, input.target);
  control().mode.notes_sightings = kind == RunKind::clean;
  control().mode.flushes_caches = run.had_cache_flushes = is_on(input.tested, "flushes_caches");
}

Connection& StepRunner::connection_of(int actor) {
  return reused_.sessions().connection(session_of(actor));
}

bool StepRunner::is_busy(int actor) {
  return reused_.sessions().is_open(session_of(actor)) && connection_of(actor).busy();
}

void StepRunner::run(const StatementLimits& limits, std::size_t most_records) {
  constexpr microseconds usual_pause{2000};
  constexpr microseconds shortest_pause{10};
  limits_ = limits;
  watch_current();
  for (microseconds pause = shortest_pause; order_.current() != no_actor;) {
    stop_if_interrupted();
    if (advance()) {
      pause = shortest_pause;
      continue;
    }
    // Nothing tells the driver that the server has come to rest, so it looks.
    const bool awaits_rest = holds().enabled || !order_.is_alone();
    const bool has_input = reused_.sessions().await_input(awaits_rest ? pause : usual_pause);
    pause = has_input ? shortest_pause : std::min(2 * pause, usual_pause);
    take_results();
    check_limits(most_records);
  }
  stop_holding(holds());
  control().turn = 0;
  for (int actor = 0; actor < event_actor; ++actor) {
    if (order_.has_begun(actor) && !actors_.at(actor).is_gone)
      run_.warnings += connection_of(actor).take_warnings();
  }
}

bool StepRunner::advance() {
  if (const int gate = control().reached_gate; gate != no_gate) return leave_gate(gate);
  if (is_busy(order_.current())) return end_wait();
  return order_.current() == event_actor ? go_on_with_event() : go_on_between_steps();
}

bool StepRunner::leave_gate(int gate) {
  if (!may_pass_turn()) return false;
  control().reached_gate = no_gate;
  if (gate < std::ssize(events_)) {
    event_ = {gate};
    order_.start_event();
    hand_over_turn(0, TurnCause::block_gate);
  } else if (!take_switch(gate - events_.size())) {
    give_turn(control(), order_.current());
  }
  return true;
}

bool StepRunner::go_on_between_steps() {
  const int current = order_.current();
  Actor& actor = actors_.at(current);
  const bool may_go_on = !actor.outcome->error && !actor.is_ending_its_transaction;
  if (const auto index = switches_.before_step(current, actor.sent); index && may_go_on) {
    if (!may_pass_turn()) return false;
    take_switch(*index);
    return true;
  }
  if (may_go_on && actor.sent < actor.steps->size()) {
    const Statement& step = actor.steps->at(actor.sent);
    if (current == 0 && input_.options.before_step)
      input_.options.before_step(kind_, actor.sent, connection_of(0).backend_pid());
    drain();
    ++actor.sent;
    send(current, step.sql, reused_.prepare_for(step));
    return true;
  }
  // A cancel may strike the ROLLBACK too, but each strikes once.
  if (!actor.is_gone && actor.endings_sent++ <= faults::max_faults &&
      connection_of(current).in_transaction()) {
    actor.is_ending_its_transaction = true;
    send(current, actor.outcome->error || actor.endings_sent > 1 ? "ROLLBACK" : "COMMIT",
         LongResult::kept_whole);
    return true;
  }
  // Its connection shows its end only while it has a statement.
  if (actor.signalled == Ending::terminate && !actor.is_gone) {
    actor.is_ending_its_transaction = true;
    send(current, "SELECT", LongResult::kept_whole);
    return true;
  }
  if (!order_.is_alone() && !may_pass_turn()) return false;
  order_.finish();
  if (order_.current() != no_actor) hand_over_turn(current, TurnCause::finish);
  return true;
}

bool StepRunner::go_on_with_event() {
  if (event_ && !event_->is_sent && !run_.event_failed) {
    const PendingEvent& event = events_.at(event_->index);
    event_->is_sent = true;
    last_event_origin_ = event.origin;
    reused_.invalidate_fixture();
    send(event_actor, event.sql, LongResult::digested_in_order);
    return true;
  }
  order_.finish();
  if (order_.current() != no_actor) hand_over_turn(event_actor, TurnCause::finish);
  return true;
}

bool StepRunner::end_wait() {
  const auto is_waiting = [&] {
    const WaitClass wait = class_of(control().actors.at(order_.current()).wait);
    return wait != WaitClass::none && wait != WaitClass::client;
  };
  if (!is_waiting()) return false;
  if (order_.is_alone() && collections_left_ == 0 &&
      held_reads(holds()).value_or(std::vector<HeldReadView>{}).empty())
    return false;
  if (!is_idle() || !is_waiting() || control().reached_gate != no_gate) return false;
  std::optional<std::vector<HeldReadView>> held = held_reads(holds());
  if (!held) return false;

  if (const std::optional<std::size_t> index = switches_.at_held_reads(order_.current(), *held)) {
    take_switch(*index);
    return true;
  }
  if (held->empty() && collect_a_finished_read()) return true;
  const WayOn way = order_.way_on(standstill(std::move(*held)));
  take(way);
  return way.release || way.next_actor;
}

// Under io_uring, one who has begun to wait for a staged read sleeps on until somebody collects its
// completion, which may be never. With no read held and nobody parked, the read is done.
bool StepRunner::collect_a_finished_read() {
  bool is_awaited = false;
  for (const ActorState& actor : control().actors) {
    if (actor.parked) return false;
    is_awaited |=
        actor.wait.io_completion_event != 0 && actor.wait.event == actor.wait.io_completion_event;
  }
  if (!is_awaited || collections_left_ == 0 || is_busy(event_actor)) return false;
  --collections_left_;
  run_.waited_for_a_finished_read = true;
  give_turn(control(), event_actor);
  reused_.sessions().execute(Session::second, "SELECT streamcheck.collect_awaited_reads()");
  give_turn(control(), order_.current());
  return true;
}

// And with no result on its way, since that would change who is between two steps.
bool StepRunner::is_idle() {
  if (!idle_) idle_.emplace(reused_.cluster().postmaster_pid());
  return idle_->is_idle() && !reused_.sessions().await_input({}) && held_reads(holds());
}

Standstill StepRunner::standstill(std::vector<HeldReadView> held) {
  const WaitClass wait = class_of(control().actors.at(order_.current()).wait);
  Standstill standstill{std::move(held)};
  standstill.waits_for_a_lock =
      wait == WaitClass::lock || wait == WaitClass::lwlock || wait == WaitClass::buffer;
  for (int actor = 0; actor < actor_count; ++actor)
    standstill.ready[actor] = control().actors.at(actor).parked || !is_busy(actor);
  return standstill;
}

bool StepRunner::take_switch(std::size_t index) {
  const Switch change = switches_.reach(index);
  if (!order_.take(change)) return false;
  if (change.to != 0) {
    const ActorScript& script = input_.script.actors.at(change.to - 1);
    actors_.at(change.to).outcome->has_begun = true;
    run_.raced |= script.races;
    run_.had_a_writer |= script.role == Role::writes;
    if (script.role == Role::writes) reused_.invalidate_fixture();
  }
  hand_over_turn(change.actor, change.gate);
  return true;
}

void StepRunner::take(const WayOn& way) {
  const int current = order_.current();
  if (way.next_actor) {
    if (ActorRun* outcome = actors_.at(current).outcome) {
      outcome->gave_way = true;
      outcome->was_locked_out |= class_of(control().actors.at(current).wait) == WaitClass::lock;
    }
    order_.pass_to(*way.next_actor);
    hand_over_turn(current, TurnCause::wait);
  } else if (way.release) {
    const faults::Read& read = way.release->read;
    add_record({.mark = Mark::release,
                .relation = read.relation,
                .actor = read.actor,
                .block = read.first_block,
                .count = static_cast<std::int16_t>(read.end_block - read.first_block)});
    const bool is_schedule_over = order_.is_alone() && switches_.are_all_reached();
    if ((is_schedule_over && !input_.script.holds_reads) || holds().releases >= max_releases)
      holds().every_read = false;
    release(holds(), way.release->slot);
  }
}

void StepRunner::hand_over_turn(int from, TurnCause cause) {
  const int current = order_.current();
  if (current == 0 && event_) end_event();
  if (from != event_actor && current != event_actor) {
    add_record({.mark = Mark::turn,
                .relation = faults::no_relation,
                .actor = static_cast<std::int8_t>(from),
                .block = no_block,
                .count = static_cast<std::int16_t>(current),
                .requested = static_cast<std::int16_t>(cause)});
  }
  Actor& actor = actors_.at(current);
  if (const Ending ending = order_.take_ending();
      ending != Ending::go_on && actor.signalled != Ending::terminate) {
    actor.signalled = ending;
    if (ending == Ending::terminate) reused_.sessions().expect_end_of(session_of(current));
    kill(control().actors.at(current).pid, ending == Ending::cancel ? SIGINT : SIGTERM);
  }
  watch_current();
  give_turn(control(), current);
}

// The second backend takes one event at a time, so one is lost if an earlier one still waits.
void StepRunner::end_event() {
  const RunningEvent event = *std::exchange(event_, std::nullopt);
  if (!event.is_sent) return;
  const BlockGate& gate = control().gates.at(event.index);
  add_record({.mark = Mark::event,
              .relation = gate.relation,
              .overlapped = is_busy(event_actor),
              .block = gate.block,
              .count = static_cast<std::int16_t>(event.index)});
}

void StepRunner::send(int actor, const std::string& sql, LongResult long_result) {
  connection_of(actor).send(sql, long_result);
  actors_.at(actor).since_sent = {};
  watch_current();
}

void StepRunner::take_results() {
  drain();
  for (int actor = 0; actor < actor_count; ++actor) {
    std::optional<Result> result = reused_.sessions().receive(session_of(actor));
    if (result && actor == event_actor) {
      take_event_result(*result);
    } else if (result) {
      take_result(actor, std::move(*result));
    }
  }
}

void StepRunner::take_result(int number, Result result) {
  Actor& actor = actors_.at(number);
  ActorRun& outcome = *actor.outcome;
  actor.is_gone = !reused_.sessions().is_open(session_of(number));
  const bool is_our_cancel =
      actor.signalled != Ending::go_on && result.error && is_cancellation(*result.error);
  // A fault may strike the commit too.
  if (actor.is_ending_its_transaction && number == 0 && result.error && !run_.error &&
      !is_our_cancel && !run_.steps.empty() && reused_.cluster().plan().has_fired)
    run_.error = run_.steps.back().error = result.error;
  if (actor.is_ending_its_transaction) return;
  outcome.error = result.error;
  outcome.was_ended = actor.is_gone || is_our_cancel;
  (number == 0 ? run_.steps : outcome.steps).push_back(std::move(result));
  if (number != 0) return;
  run_.error = outcome.error;
  run_.was_cancelled = outcome.was_ended;
  run_.longest_step_seconds =
      std::max(run_.longest_step_seconds, actor.since_sent.elapsed().count());
}

void StepRunner::take_event_result(const Result& result) {
  const auto refuse = [&](const std::string& problem) {
    throw TargetBroken(
        fmt::format("{}: an event failed: {}",
                    last_event_origin_.empty() ? input_.target.name : last_event_origin_, problem),
        "Correct its SQL. It runs as one transaction in a second connection, in the middle of the "
        "operation.");
  };
  if (!result.error) {
    // Its locks would stall the operation, which would look like a hang.
    if (connection_of(event_actor).in_transaction()) refuse("it leaves a transaction open");
    return;
  }
  if (!is_out_of_buffers(*result.error) && !run_.had_a_writer) refuse(result.error->message);
  reused_.sessions().close(Session::second);
  run_.event_failed = true;
}

void StepRunner::watch_current() {
  watch_.emplace(reused_.cluster(), session_of(order_.current()),
                 limits_of_actor(order_.current(), input_, limits_));
}

void StepRunner::check_limits(std::size_t most_records) {
  if (records_in(run_) > most_records) {
    throw ServerLost(
        {false, "runaway",
         fmt::format(
             "the steps ask for, read and visit blocks more often than the limit of {} times",
             most_records),
         true, reused_.cluster().stack_of(control().actors.at(order_.current()).pid)});
  }
  const bool is_gone = actors_.at(order_.current()).is_gone;
  if (is_gone && order_.current() == 0) return;
  std::optional<CrashOrHang> crash_or_hang =
      watch_->check(connection_of(is_gone ? 0 : order_.current()).bytes_received());
  if (!crash_or_hang) return;

  // It may wait, in a way that has no wait event, for a held read or a parked actor.
  const bool has_held = !held_reads(holds()).value_or(std::vector<HeldReadView>{}).empty();
  const WayOn way = order_.way_on(standstill({}));
  if (!crash_or_hang->needs_repeat || (!has_held && !way.next_actor) ||
      std::exchange(has_given_up_holding_, true))
    throw ServerLost(std::move(*crash_or_hang));
  stop_holding(holds());
  watch_current();
  take(way);
}

void StepRunner::add_record(TraceRecord record) {
  drain();
  record.reads_before = static_cast<std::uint32_t>(run_.reads.size());
  keep(record);
}

void StepRunner::keep(TraceRecord record) {
  const std::size_t sent = actors_.at(record.actor).sent;
  record.statement = static_cast<std::uint16_t>(sent > 0 ? sent - 1 : 0);
  if (record.mark == Mark::event) run_.raced |= record.overlapped || events_.at(record.count).races;
  run_.trace.push_back(record);
}

void StepRunner::drain() {
  control().trace.drain([&](TraceRecord record) {
    record.reads_before -= reads_at_start_;
    keep(record);
  });
  control().sightings.drain([&](const Sighting& seen) { run_.sightings.push_back(seen); });
  reused_.cluster().plan().reads.drain(
      [&](const faults::Read& read) { run_.reads.push_back(read); });
}

}  // namespace streamcheck
