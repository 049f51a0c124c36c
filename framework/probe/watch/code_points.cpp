// Tells which of a patch's instructions run. The driver puts a breakpoint on each that it wants to
// know about. The first process to hit one notes that and takes it away, so a line costs one signal
// however often it runs. The first fault of a run puts them back.
#include "framework/probe/watch/code_points.h"

#include <dlfcn.h>
#include <link.h>
#include <ucontext.h>

#include <csignal>
#include <cstddef>

#include "framework/model/shared_with_probe/code_pages.h"
#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/inherited_memory.h"

namespace streamcheck::probe {
namespace {

struct SharedRange {
  std::uintptr_t begin;
  std::uintptr_t end;
  std::uint32_t place;
};

CodePages* code = nullptr;
std::array<SharedRange, max_modules> shared_ranges{};

// A library is mapped now and initialised only when the server asks for it, as it would be anyway.
std::uintptr_t load_address_of(const char* module) {
  void* handle = dlopen(module[0] != '\0' ? module : nullptr, RTLD_LAZY);
  const link_map* map = nullptr;
  if (handle == nullptr || dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0)
    elog(FATAL, "streamcheck cannot load a library of the patch: %s", dlerror());
  return map->l_addr;
}

// Gives the place for the next module.
std::uint32_t share_module(WatchedPoint* first, WatchedPoint* end, std::uint32_t place) {
  constexpr std::uintptr_t page = 4096;
  constexpr std::uintptr_t longest_breakage = 6;
  const std::uintptr_t base = load_address_of(code->modules[module_number_of(first->point)].data());
  const auto address_of = [&](const WatchedPoint& watched) {
    return base + address_in_module(watched.point);
  };
  const std::uintptr_t begin = entry_if_moved(address_of(*first)) / page * page;
  const std::uintptr_t length =
      (address_of(end[-1]) + longest_breakage) / page * page + page - begin;
  if (place + length > max_code_bytes) elog(FATAL, "the patch spans too much machine code");

  std::memcpy(&code->bytes[place], reinterpret_cast<void*>(begin), length);
  if (mmap(reinterpret_cast<void*>(begin), length, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_FIXED,
           pg_strtoint32(getenv(memory_fd_variables[2])),
           offsetof(CodePages, bytes) + place) == MAP_FAILED)
    elog(FATAL, "streamcheck cannot map its copy of the patch's code: %m");
  shared_ranges[module_number_of(first->point)] = {begin, begin + length, place};

  for (WatchedPoint* watched = first; watched != end; ++watched) {
    const std::uintptr_t address = entry_if_moved(address_of(*watched));
    watched->is_in_a_hook = is_moved(address_of(*watched));
    watched->place = place + (address - begin);
    watched->covered_byte = code->bytes[watched->place];
  }
  return place + length;
}

bool note_hit(std::uint32_t place) {
  WatchedPoint* const end = code->points.data() + code->point_count;
  WatchedPoint* const first = std::partition_point(
      code->points.data(), end, [&](const WatchedPoint& other) { return other.place < place; });
  if (first == end || first->place != place) return false;
  for (WatchedPoint* watched = first; watched != end && watched->place == place; ++watched) {
    if (watched->hits == 0) watched->reads_before = plan->reads.appended();
    if (watched->is_of_a_line) {
      streamcheck_sites_near_the_patch = ~0U;
      plan->calls.last_run_with_a_line = plan->calls.run;
    }
    watched->hits |= hit_at_all | (code->fault_has_fired ? hit_after_a_fault : 0);
  }
  code->bytes[place] = first->covered_byte;
  return true;
}

void on_breakpoint(int number, siginfo_t* /*info*/, void* context) {
  greg_t& next_instruction = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
  const std::uintptr_t address = next_instruction - 1;
  for (const SharedRange& range : shared_ranges) {
    if (address >= range.begin && address < range.end &&
        note_hit(range.place + (address - range.begin))) {
      --next_instruction;
      return;
    }
  }
  signal(number, SIG_DFL);
  raise(number);
}

void set_breakpoints_for(std::uint8_t hit) {
  for (std::uint32_t index = 0; index < code->point_count; ++index) {
    const WatchedPoint& watched = code->points[index];
    if ((watched.wanted_hits & hit) != 0) code->bytes[watched.place] = breakpoint;
  }
}

void on_fault() {
  if (!code->fault_has_fired.exchange(true)) set_breakpoints_for(hit_after_a_fault);
}

}  // namespace

void share_patched_code() {
  code = map_inherited<CodePages>(memory_fd_variables[2]);
  if (code == nullptr) return;
  WatchedPoint* const end = code->points.data() + code->point_count;
  std::uint32_t place = 0;
  for (WatchedPoint* first = code->points.data(); first != end;) {
    WatchedPoint* next = first;
    while (next != end && module_number_of(next->point) == module_number_of(first->point)) ++next;
    place = share_module(std::exchange(first, next), next, place);
  }

  struct sigaction action {};
  action.sa_sigaction = on_breakpoint;
  action.sa_flags = SA_SIGINFO;
  // One of the server's handlers could run into a breakpoint while this signal is blocked.
  sigfillset(&action.sa_mask);
  sigaction(SIGTRAP, &action, nullptr);
  streamcheck_on_fault = on_fault;
  set_breakpoints_for(hit_at_all);
}

}  // namespace streamcheck::probe
