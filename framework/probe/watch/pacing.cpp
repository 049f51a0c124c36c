#include "framework/probe/watch/pacing.h"

#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/versions.h"
#include "framework/probe/watch/batch_mode.h"

namespace streamcheck::probe {
namespace {

Pace pace{};
bool is_flag_raised = false;

void count_delay_point() {
  ++pace.delay_points;
  note_call_that_may_block(BlockingCall::delay_point);
}

const Installer pacing_installer([] {
  hook_after<count_delay_point>("vacuum_delay_point", vacuum_delay_point);
});

}  // namespace

Pace leave_consumer() {
  if (std::exchange(is_flag_raised, false) && InterruptPending == 0) ++pace.interrupt_checks;
  return pace;
}

Pace enter_consumer() {
  if (mode().recording && !mode().under_exec) {
    InterruptPending = 1;
    is_flag_raised = true;
  }
  return pace;
}

void describe_pace(const Pace& entered, const Pace& left, TraceRecord& record) {
  record.checked_for_interrupts = left.interrupt_checks != entered.interrupt_checks;
  record.passed_a_delay_point = left.delay_points != entered.delay_points;
}

}  // namespace streamcheck::probe
