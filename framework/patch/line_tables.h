// What the DWARF line tables of an install say about its source files.
#pragma once

#include <elfutils/libdw.h>

#include <deque>
#include <filesystem>
#include <memory>
#include <optional>

#include "framework/patch/machine_code.h"
#include "framework/server/install.h"
#include "framework/system/descriptor.h"

namespace streamcheck {

// The instructions from one row of a line table to the next. There may be none.
struct LineRow {
  AddressRange code;
  bool begins_statement = false;
  int column = 0;  // 0 if the compiler gives none

  [[nodiscard]] bool is_empty() const { return code.first == code.second; }
};

using RowsByLine = std::map<int, std::vector<LineRow>>;

// The server or one library. Its parts are read when they are first asked for.
class Module {
 public:
  explicit Module(std::filesystem::path file);

  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  // By the paths that the compiler saw.
  [[nodiscard]] std::vector<std::string> sources() const;
  const RowsByLine& rows_of(const std::string& source);
  // By line, the first instruction of each function that was inlined there. The rows of that code
  // are the callee's.
  const std::multimap<int, std::uint64_t>& inlined_calls_of(const std::string& source);
  const MachineCode& code();

 private:
  struct Mention {
    Dwarf_Die unit;
    std::size_t index;  // among its files
    const char* name;   // libdw's own string, which the unit's rows point to
  };

  std::filesystem::path file_;
  Descriptor descriptor_;
  std::unique_ptr<Elf, decltype(&elf_end)> elf_{nullptr, elf_end};
  std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf_{nullptr, dwarf_end};
  std::map<std::string, std::vector<Mention>> mentions_;
  std::map<std::string, RowsByLine> rows_;
  std::map<std::string, std::multimap<int, std::uint64_t>> inlined_calls_;
  std::optional<MachineCode> code_;
};

class LineTables {
 public:
  explicit LineTables(const Install& install);

  [[nodiscard]] Module& server() { return modules_.front(); }
  [[nodiscard]] std::deque<Module>& modules() { return modules_; }
  // For each source file, the modules that name it.
  [[nodiscard]] const std::map<std::string, std::vector<Module*>>& sources() const {
    return sources_;
  }

  // The source file that a diff calls `path`, or nothing. Throws CannotTest if it is ambiguous.
  [[nodiscard]] std::optional<std::string> source_named(const std::string& path) const;

  // A server without line tables of its own may still have those of the compiler's start-up code.
  [[nodiscard]] bool cover_the_server() const;

 private:
  std::deque<Module> modules_;
  std::map<std::string, std::vector<Module*>> sources_;
};

}  // namespace streamcheck
