#include "framework/cli/replay_aids.h"

#include <fmt/core.h>
#include <poll.h>

#include "framework/cli/chosen_servers.h"
#include "framework/engine/fixed_settings.h"
#include "framework/model/schema.h"
#include "framework/report/psql_script.h"
#include "framework/server/interruption.h"

namespace streamcheck {
namespace {

void wait_for_enter() {
  constexpr int poll_ms = 100;
  pollfd input{STDIN_FILENO, POLLIN, 0};
  for (char typed = 0; typed != '\n';) {
    stop_if_interrupted();
    if (poll(&input, 1, poll_ms) > 0 && read(STDIN_FILENO, &typed, 1) <= 0) return;
  }
}

}  // namespace

const Failure* failure_of_interest(const SavedCase& saved, const Judgement& judgement) {
  std::vector<std::string> recorded =
      saved.known ? saved.known->signatures : std::vector<std::string>{};
  if (saved.failure) recorded.push_back(saved.failure->signature);
  for (const std::string& signature : recorded) {
    if (const Failure* failure = judgement.with_signature(signature)) return failure;
  }
  return judgement.failures.empty() ? nullptr : &judgement.failures.front();
}

std::string stock_script(const SavedCase& saved, const Target& target, const Examined& examined,
                         Rig& rig) {
  const Server& server = rig.server();
  const Failure* failure = failure_of_interest(saved, examined.judgement);
  if (failure == nullptr) {
    throw CannotTest(fmt::format("{} does not fail on PostgreSQL {}, so there is nothing to show",
                                 saved.file.string(), server.install().version),
                     "Give --pg an install that has the bug.");
  }
  Settings start = settings_among(saved.tested, server_settings());
  start["io_method"] = saved.tested.io_method;
  start.insert(pool_settings.begin(), pool_settings.end());
  const Settings session = settings_among(saved.tested, session_settings());
  return psql_script(
      *examined.trial, target, *failure,
      {server.install().version, server.supported(start), server.supported(planner_settings),
       server.supported(session), probe_functions()});
}

void replay_under_debugger(const SavedCase& saved, const Target& target, const Examined& examined,
                           Runner& runner) {
  if (!examined.trial) return;
  const Trial& trial = *examined.trial;
  const Failure* failure = failure_of_interest(saved, examined.judgement);
  const std::size_t failing_step =
      std::min(failure != nullptr ? failure->step : 0, trial.script.steps.size() - 1);
  const Pass failing_pass = trial.streamified.faulted ? Pass::faulted : Pass::clean;

  Rig& rig = runner.tested_rig();
  runner.before_step = [&](Pass pass, std::size_t step, int pid) {
    if (pass != failing_pass || step != failing_step) return;
    // A backend at a breakpoint is no hang.
    rig.sessions().hang_timeout = std::chrono::days(7);
    announce(fmt::format(
        "stopped before step {}: {}\n  attach with: gdb -p {}\n  then press Enter here to go on",
        step + 1, trial.script.steps[step].sql, pid));
    wait_for_enter();
  };
  runner.run(saved.tested, target, trial.sides);
  runner.before_step = nullptr;
}

}  // namespace streamcheck
