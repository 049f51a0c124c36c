// What one module's DWARF says about some source files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace streamcheck {

// Without the last.
using AddressRange = std::pair<std::uint64_t, std::uint64_t>;

struct CompiledFunction {
  std::string name;
  std::vector<AddressRange> ranges;  // the first begins at its entry

  [[nodiscard]] bool has(std::uint64_t address) const;
};

// The instructions from one row of a line table to the next. There may be none.
struct LineRow {
  AddressRange code;
  bool begins_statement = false;
};

using RowsByLine = std::map<int, std::vector<LineRow>>;

struct LineTables {
  // A server without line tables of its own may still have those of the compiler's start-up code.
  bool has_the_servers_main_loop = false;
  std::map<std::string, RowsByLine> sources;  // by the path that the compiler saw
  std::vector<CompiledFunction> functions;    // of the units that have those
  std::string text;                           // the machine code, if there are sources
  std::uint64_t text_address = 0;

  // Null for code that the linker has dropped.
  [[nodiscard]] const CompiledFunction* function_at(std::uint64_t address) const;
};

LineTables read_line_tables(const std::filesystem::path& module,
                            const std::function<bool(const std::string& source)>& is_wanted);

}  // namespace streamcheck
