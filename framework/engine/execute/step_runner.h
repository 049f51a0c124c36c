// Runs the steps of a run's actors, one actor at a time, and collects what the probe records.
//
// Whatever could make two runs differ is done only while the whole server sleeps: passing the turn
// under a schedule, and releasing a held read. So no outcome depends on the machine's speed.
#pragma once

#include "framework/engine/execute/pending_switches.h"
#include "framework/engine/execute/single_run.h"
#include "framework/evidence/runs.h"
#include "framework/server/statement_watch.h"
#include "framework/system/process_tree_idle.h"

namespace streamcheck {

StatementLimits limits_of_actor(int actor, const RunInput& input, StatementLimits of_the_steps);

class StepRunner {
 public:
  // Arms the probe and the fault library. The run is scheduled if it has further actors.
  StepRunner(ReusedCluster& reused, const RunInput& input, RunKind kind, Run& run);

  void run(const StatementLimits& limits, std::size_t most_records);

  // Moves the two logs into the run.
  void drain();
  // Where its own begin in the log of reads.
  [[nodiscard]] std::uint32_t first_read() const { return reads_at_start_; }

 private:
  struct Actor {
    const Statements* steps = nullptr;
    ActorRun* outcome = nullptr;
    std::size_t sent = 0;
    bool is_ending_its_transaction = false;
    int endings_sent = 0;
    Ending signalled = Ending::go_on;
    bool is_gone = false;
    Stopwatch since_sent;
  };

  struct RunningEvent {
    int index;
    bool is_sent = false;
  };

  Control& control() { return reused_.cluster().control(); }
  faults::Holds& holds() { return reused_.cluster().plan().holds; }
  Connection& connection_of(int actor);
  bool is_busy(int actor);

  // Each of these gives false if there is nothing to do yet.
  bool advance();
  bool leave_gate(int gate);
  bool go_on_between_steps();
  bool go_on_with_event();
  bool end_wait();

  bool collect_a_finished_read();
  bool is_idle();
  bool may_pass_turn() { return !is_scheduled(run_) || is_idle(); }
  Standstill standstill(std::vector<HeldReadView> held);
  bool take_switch(std::size_t index);
  void take(const WayOn& way);
  void hand_over_turn(int from, TurnCause cause);
  void end_event();

  void send(int actor, const std::string& sql, LongResult long_result);
  void take_results();
  void take_result(int actor, Result result);
  void take_event_result(const Result& result);
  void watch_current();
  void check_limits(std::size_t most_records);
  void add_record(TraceRecord record);
  void keep(TraceRecord record);

  ReusedCluster& reused_;
  const RunInput& input_;
  RunKind kind_;
  Run& run_;

  ActorRun operation_;
  std::array<Actor, actor_count> actors_;
  PendingSwitches switches_;
  std::vector<PendingEvent> events_;
  std::optional<RunningEvent> event_;
  std::string last_event_origin_;
  TurnOrder order_;

  StatementLimits limits_;
  std::optional<StatementWatch> watch_;
  std::optional<ProcessTreeIdle> idle_;
  Number collections_left_ = 0;
  bool has_given_up_holding_ = false;
  std::uint32_t reads_at_start_ = 0;
};

}  // namespace streamcheck
