#include "framework/commands/replay_debugging.h"

#include <fmt/core.h>
#include <poll.h>

#include "framework/commands/chosen_servers.h"
#include "framework/system/interruption.h"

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

void replay_under_debugger(const SavedCase& saved, const Target& target, const JudgedCase& judged,
                           Executor& executor) {
  if (!judged.execution) return;
  const Execution& execution = *judged.execution;
  const Failure* failure = failure_of_interest(saved, judged.judgement);
  const std::size_t failing_step =
      std::min(failure != nullptr ? failure->step : 0, execution.script.steps.size() - 1);
  const RunKind failing_run = execution.streamified.faulted ? RunKind::faulted : RunKind::clean;

  const auto before_step = [&](RunKind kind, std::size_t step, int pid) {
    if (kind != failing_run || step != failing_step) return;
    announce(fmt::format(
        "stopped before step {}: {}\n  attach with: gdb -p {}\n  then press Enter here to go on",
        step + 1, execution.script.steps[step].sql, pid));
    wait_for_enter();
  };
  // A backend at a breakpoint is no hang.
  executor.execute(saved.tested, target, execution.sides, {std::chrono::days(7), before_step});
}

}  // namespace streamcheck
