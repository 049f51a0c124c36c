// The code of the server or of one library. Its functions come from the symbol table, which is the
// same under every kind of debug information.
#pragma once

#include <libelf.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace streamcheck {

// Without the last.
using AddressRange = std::pair<std::uint64_t, std::uint64_t>;

struct CompiledFunction {
  std::string name;                  // without what the compiler adds to a clone's
  std::vector<AddressRange> ranges;  // the first begins at its entry

  [[nodiscard]] bool has(std::uint64_t address) const;
};

// It points into the file that it was read from.
struct MachineCode {
  std::vector<CompiledFunction> functions;
  std::map<std::uint64_t, std::size_t> function_by_range;  // by the range's first address
  std::string_view text;
  std::uint64_t text_address = 0;
  std::string_view constants;

  // Null for code that the linker has dropped.
  [[nodiscard]] const CompiledFunction* function_at(std::uint64_t address) const;
};

MachineCode read_machine_code(Elf* elf);

}  // namespace streamcheck
