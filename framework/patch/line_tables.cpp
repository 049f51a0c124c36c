#include "framework/patch/line_tables.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "framework/system/descriptor.h"

namespace streamcheck {
namespace {

// By libdw's own string for each, which its rows point to.
using WantedFiles = std::map<const char*, std::string>;

WantedFiles wanted_files_of(Dwarf_Die& unit,
                            const std::function<bool(const std::string&)>& is_wanted) {
  Dwarf_Files* files = nullptr;
  std::size_t count = 0;
  if (dwarf_getsrcfiles(&unit, &files, &count) != 0) return {};
  Dwarf_Attribute attribute;
  const char* folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
  WantedFiles wanted;
  for (std::size_t index = 0; index < count; ++index) {
    const char* name = dwarf_filesrc(files, index, nullptr, nullptr);
    if (name == nullptr) continue;
    const std::string path =
        folder == nullptr || name[0] == '/' ? name : folder + ("/" + std::string(name));
    if (is_wanted(path)) wanted[name] = std::filesystem::path(path).lexically_normal();
  }
  return wanted;
}

bool is_the_main_loop(Dwarf_Die& unit) {
  const char* name = dwarf_diename(&unit);
  return name != nullptr && std::filesystem::path(name).filename() == "postgres.c";
}

void add_rows(Dwarf_Die& unit, const WantedFiles& wanted, LineTables& tables) {
  Dwarf_Lines* rows = nullptr;
  std::size_t count = 0;
  if (dwarf_getsrclines(&unit, &rows, &count) != 0) return;
  const std::vector<LineRow>* line_before = nullptr;  // that of the instruction before this row
  for (std::size_t index = 0; index + 1 < count; ++index) {
    Dwarf_Line* row = dwarf_onesrcline(rows, index);
    const auto file = wanted.find(dwarf_linesrc(row, nullptr, nullptr));
    LineRow found;
    bool ends_sequence = false;
    int number = 0;
    dwarf_lineaddr(row, &found.code.first);
    dwarf_lineaddr(dwarf_onesrcline(rows, index + 1), &found.code.second);
    dwarf_linebeginstatement(row, &found.begins_statement);
    dwarf_lineendsequence(row, &ends_sequence);
    dwarf_lineno(row, &number);

    std::vector<LineRow>* line = file == wanted.end() || ends_sequence || number == 0
                                     ? nullptr
                                     : &tables.sources[file->second][number];
    const bool is_empty = found.code.first == found.code.second;
    // After a call that never returns, an empty row of its line is at some other line's code.
    if (line != nullptr && !(is_empty && line == line_before)) line->push_back(found);
    if (!is_empty) line_before = line;
  }
}

int add_function(Dwarf_Die* entry, void* functions) {
  const char* name = dwarf_diename(entry);
  CompiledFunction function{name != nullptr ? name : ""};
  Dwarf_Addr base = 0;
  AddressRange range;
  for (std::ptrdiff_t next = 0;
       (next = dwarf_ranges(entry, next, &base, &range.first, &range.second)) > 0;) {
    if (range.first != 0) function.ranges.push_back(range);
  }
  if (!function.ranges.empty())
    static_cast<std::vector<CompiledFunction>*>(functions)->push_back(std::move(function));
  return DWARF_CB_OK;
}

void add_text(Elf* elf, LineTables& tables) {
  std::size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr) continue;
    const char* name = elf_strptr(elf, names, header.sh_name);
    if (name == nullptr || std::strcmp(name, ".text") != 0) continue;
    const Elf_Data* data = elf_rawdata(section, nullptr);
    if (data == nullptr || data->d_buf == nullptr) return;
    tables.text.assign(static_cast<const char*>(data->d_buf), data->d_size);
    tables.text_address = header.sh_addr;
  }
}

}  // namespace

bool CompiledFunction::has(std::uint64_t address) const {
  return std::ranges::any_of(ranges, [&](const AddressRange& range) {
    return address >= range.first && address < range.second;
  });
}

const CompiledFunction* LineTables::function_at(std::uint64_t address) const {
  if (address - text_address >= text.size()) return nullptr;
  for (const CompiledFunction& function : functions) {
    if (function.has(address)) return &function;
  }
  return nullptr;
}

LineTables read_line_tables(const std::filesystem::path& module,
                            const std::function<bool(const std::string&)>& is_wanted) {
  const Descriptor file(open(module.c_str(), O_RDONLY | O_CLOEXEC));
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(dwarf_begin(file.get(), DWARF_C_READ),
                                                      dwarf_end);
  LineTables tables;
  Dwarf_Die unit;
  for (Dwarf_CU* at = nullptr;
       dwarf_get_units(dwarf.get(), at, &at, nullptr, nullptr, &unit, nullptr) == 0;) {
    tables.has_the_servers_main_loop |= is_the_main_loop(unit);
    const WantedFiles wanted = wanted_files_of(unit, is_wanted);
    if (wanted.empty()) continue;
    add_rows(unit, wanted, tables);
    dwarf_getfuncs(&unit, add_function, &tables.functions, 0);
  }
  if (!tables.sources.empty()) add_text(dwarf_getelf(dwarf.get()), tables);
  return tables;
}

}  // namespace streamcheck
