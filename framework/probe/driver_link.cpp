#include "framework/probe/driver_link.h"

#define FIU_ENABLE 1
#include <fiu-control.h>
#include <fiu.h>

#include "framework/probe/inherited_memory.h"

namespace streamcheck::probe {

Control* control = nullptr;
faults::Plan* plan = nullptr;

void attach_to_driver() {
  control = map_inherited<Control>(memory_fd_variables[0]);
  streamcheck_plan = plan = map_inherited<faults::Plan>(memory_fd_variables[1]);
  if (control == nullptr || plan == nullptr) {
    elog(FATAL, "the streamcheck probe works only in a server that streamcheck started");
  }
  fiu_init(0);
}

namespace {

template <typename Visit>
void for_each_name_in(Name names, Visit visit) {
  char* rest = names.data();
  while (const char* name = strsep(&rest, ",")) {
    if (*name != '\0') visit(name);
  }
}

}  // namespace

bool mutant_point_fails(const char* name) {
  // libfiu's state is per process, so each one follows the driver's choice for itself.
  static Name enabled{};
  if (enabled != mode().mutant) {
    for_each_name_in(enabled, fiu_disable);
    enabled = mode().mutant;
    for_each_name_in(enabled, [](const char* point) { fiu_enable(point, 1, nullptr, 0); });
  }
  return fiu_fail(name) != 0;
}

std::int8_t actor_of(const PGPROC* process) {
  if (process == nullptr) return 0;
  const int pid = (process->lockGroupLeader != nullptr ? process->lockGroupLeader : process)->pid;
  for (std::int8_t actor = 1; actor < actor_count; ++actor) {
    if (pid != 0 && control->actors[actor].pid == pid) return actor;
  }
  return 0;
}

void log_record(TraceRecord record) {
  record.actor = actor_of(MyProc);
  record.by_worker = is_a_helper();
  record.reads_before = static_cast<std::uint32_t>(plan->reads.appended());
  control->trace.append(record);
}

}  // namespace streamcheck::probe
