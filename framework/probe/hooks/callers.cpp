// A compiler may have inlined a hooked function into all its callers.

#include <link.h>

#include "framework/probe/driver_link.h"

namespace streamcheck::probe {
namespace {

struct MachineCode {
  const char* begin;
  std::size_t bytes;
};

// The program comes first.
int find_programs_code(dl_phdr_info* object, std::size_t /*size*/, void* found) {
  for (int index = 0; index < object->dlpi_phnum; ++index) {
    const auto& segment = object->dlpi_phdr[index];
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
    *static_cast<MachineCode*>(found) = {
        reinterpret_cast<const char*>(object->dlpi_addr + segment.p_vaddr), segment.p_memsz};
  }
  return 1;
}

// Calls `visit` with the destination of all that reads as a call or a jump of this opcode.
template <typename Visit>
void for_each_branch(const MachineCode& code, int opcode, Visit visit) {
  constexpr int branch_bytes = 5;
  const char* const end = code.begin + code.bytes - branch_bytes;
  for (const char* at = code.begin;
       (at = static_cast<const char*>(std::memchr(at, opcode, end - at))) != nullptr; ++at) {
    std::int32_t distance = 0;
    std::memcpy(&distance, at + 1, sizeof distance);
    visit(reinterpret_cast<std::uintptr_t>(at) + branch_bytes + distance);
  }
}

}  // namespace
}  // namespace streamcheck::probe

// Does the server's program branch to this hooked function anywhere?
SQL_FUNCTION(streamcheck_has_caller) {
  using namespace streamcheck::probe;
  const std::uintptr_t function =
      control->hooks[PG_GETARG_UINT32(0) % streamcheck::max_hooks].function;
  MachineCode code{};
  dl_iterate_phdr(find_programs_code, &code);
  bool is_called = false;
  for (const int opcode : {0xE8, 0xE9}) {
    if (!is_called)
      for_each_branch(code, opcode, [&](std::uintptr_t to) { is_called |= to == function; });
  }
  PG_RETURN_BOOL(is_called);
}
