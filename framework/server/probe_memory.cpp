#include "framework/server/probe_memory.h"

#include <thread>

#include "framework/system/stopwatch.h"

namespace streamcheck {

ProbeMemory::ProbeMemory(const Patch* patch) {
  control().reached_gate = no_gate;
  if (patch == nullptr) return;
  CodePages& code = *code_.emplace();
  for (std::size_t index = 0; index < patch->modules.size(); ++index)
    patch->modules[index].copy(code.modules.at(index).data(), code.modules[index].size() - 1);
  for (const CodePoint point : patch->points) {
    WatchedPoint& watched = code.points.at(code.point_count++);
    watched.point = point;
    watched.is_of_a_line = patch->points_of_lines.contains(point);
  }
}

std::vector<CodeLocation> ProbeMemory::last_stack() const {
  std::vector<CodeLocation> stack;
  const StackReport& report = control().stack;
  for (int index = 0; index < report.depth; ++index)
    stack.push_back({report.frames.at(index).module.data(), report.frames.at(index).offset});
  return stack;
}

std::vector<CodeLocation> ProbeMemory::stack_of(pid_t backend) const {
  using namespace std::chrono_literals;
  if (backend <= 0 || kill(backend, stack_signal) != 0) return {};
  // A backend that cannot answer has no backtrace, and is reported all the same.
  for (const TimeBudget time{1s}; control().stack.depth == 0 && !time.is_spent();)
    std::this_thread::sleep_for(1ms);
  std::vector<CodeLocation> stack = last_stack();
  control().stack.depth = 0;
  control().stack.is_taken = false;
  return stack;
}

bool ProbeMemory::has_fired_with(faults::Answer answer) const {
  for (int index = 0; index < plan().fault_count; ++index) {
    if (plan().struck.at(index).has_fired && row_of(plan().faults.at(index).kind).answer == answer)
      return true;
  }
  return false;
}

bool ProbeMemory::may_end_the_session(const std::optional<SqlError>& error) const {
  const auto is_left_to_its_caller = [](const faults::StruckCall& call) {
    return call.has_fired && call.is_worded_by_its_caller;
  };
  return has_fired_with(faults::Answer::end_of_the_session) ||
         (error && error->sqlstate == row_of(faults::Kind::out_of_memory).variants[0].sqlstate &&
          std::any_of(plan().struck.begin(), plan().struck.begin() + plan().fault_count,
                      is_left_to_its_caller));
}

void ProbeMemory::forget_the_processes() const {
  control().trace.skip_the_rest();
  control().sightings.skip_the_rest();
  control().object_uses.skip_the_rest();
  plan().reads.skip_the_rest();
  plan().holds.enabled = plan().holds.every_read = false;
  for (faults::HeldRead& read : plan().holds.used_slots()) read.state = faults::HeldRead::vacant;
  for (CodeOrigin& origin : control().callbacks) origin.address = 0;
  for (CodeOrigin& origin : control().callers) {
    if (origin.address != 0) origin.address = 0;
  }
  control().stack.depth = 0;
  control().stack.is_taken = false;
  for (ActorState& actor : control().actors) actor.parked = false;
  control().turn = 0;
  control().reached_gate = no_gate;
}

std::vector<int> ProbeMemory::descriptors() const {
  std::vector all{control_.fd(), plan_.fd()};
  if (code_) all.push_back(code_->fd());
  return all;
}

}  // namespace streamcheck
