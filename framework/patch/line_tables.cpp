#include "framework/patch/line_tables.h"

#include <dwarf.h>
#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>

#include "framework/model/errors.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;

void add_rows(Dwarf_Die unit, const char* source, RowsByLine& lines) {
  Dwarf_Lines* rows = nullptr;
  std::size_t count = 0;
  if (dwarf_getsrclines(&unit, &rows, &count) != 0) return;
  int line_before = 0;  // that of the instruction before this row
  for (std::size_t index = 0; index + 1 < count; ++index) {
    Dwarf_Line* row = dwarf_onesrcline(rows, index);
    LineRow found;
    bool ends_sequence = false;
    int number = 0;
    dwarf_lineaddr(row, &found.code.first);
    dwarf_lineaddr(dwarf_onesrcline(rows, index + 1), &found.code.second);
    dwarf_lineendsequence(row, &ends_sequence);
    if (dwarf_linesrc(row, nullptr, nullptr) == source && !ends_sequence)
      dwarf_lineno(row, &number);
    // After a call that never returns, an empty row of its line is at some other line's code.
    if (number != 0 && !(found.is_empty() && number == line_before)) {
      dwarf_linebeginstatement(row, &found.begins_statement);
      dwarf_linecol(row, &found.column);
      lines[number].push_back(found);
    }
    if (!found.is_empty()) line_before = number;
  }
}

Dwarf_Word number_in(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number);
  return number;
}

void add_inlined_calls(Dwarf_Die parent, std::size_t file,
                       std::multimap<int, std::uint64_t>& calls) {
  Dwarf_Die entry;
  for (int end = dwarf_child(&parent, &entry); end == 0; end = dwarf_siblingof(&entry, &entry)) {
    const int tag = dwarf_tag(&entry);
    if (tag != DW_TAG_subprogram && tag != DW_TAG_lexical_block && tag != DW_TAG_inlined_subroutine)
      continue;
    add_inlined_calls(entry, file, calls);
    if (tag != DW_TAG_inlined_subroutine || number_in(entry, DW_AT_call_file) != file) continue;
    Dwarf_Addr first = 0;
    Dwarf_Addr ignored = 0;
    if (dwarf_entrypc(&entry, &first) != 0) dwarf_ranges(&entry, 0, &ignored, &first, &ignored);
    if (dwarf_haspc(&entry, first) == 1) calls.emplace(number_in(entry, DW_AT_call_line), first);
  }
}

}  // namespace

Module::Module(fs::path file)
    : file_(std::move(file)), descriptor_(open(file_.c_str(), O_RDONLY | O_CLOEXEC)) {
  elf_version(EV_CURRENT);
  elf_.reset(elf_begin(descriptor_.get(), ELF_C_READ_MMAP, nullptr));
  dwarf_.reset(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
  std::map<std::string, std::vector<Mention>*> by_spelling;
  Dwarf_Die unit;
  // Under -gsplit-dwarf these are skeletons, which keep the line tables.
  for (Dwarf_CU* at = nullptr;
       dwarf_get_units(dwarf_.get(), at, &at, nullptr, nullptr, &unit, nullptr) == 0;) {
    Dwarf_Files* files = nullptr;
    std::size_t count = 0;
    if (dwarf_getsrcfiles(&unit, &files, &count) != 0) continue;
    Dwarf_Attribute attribute;
    const char* folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    for (std::size_t index = 0; index < count; ++index) {
      const char* name = dwarf_filesrc(files, index, nullptr, nullptr);
      if (name == nullptr) continue;
      const std::string path =
          folder == nullptr || name[0] == '/' ? name : folder + ("/" + std::string(name));
      std::vector<Mention>*& mentions = by_spelling[path];
      if (mentions == nullptr) mentions = &mentions_[fs::path(path).lexically_normal()];
      mentions->push_back({unit, index, name});
    }
  }
}

std::vector<std::string> Module::sources() const {
  std::vector<std::string> paths;
  for (const auto& [path, mentions] : mentions_) paths.push_back(path);
  return paths;
}

const RowsByLine& Module::rows_of(const std::string& source) {
  const auto [rows, is_new] = rows_.try_emplace(source);
  if (is_new && mentions_.contains(source)) {
    for (const Mention& mention : mentions_.at(source))
      add_rows(mention.unit, mention.name, rows->second);
  }
  return rows->second;
}

const std::multimap<int, std::uint64_t>& Module::inlined_calls_of(const std::string& source) {
  const auto [calls, is_new] = inlined_calls_.try_emplace(source);
  for (const Mention& mention : is_new ? mentions_.at(source) : std::vector<Mention>{}) {
    Dwarf_Die split{};
    dwarf_cu_info(mention.unit.cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
    add_inlined_calls(split.addr != nullptr ? split : mention.unit, mention.index, calls->second);
  }
  return calls->second;
}

const MachineCode& Module::code() {
  if (!code_) code_ = read_machine_code(elf_.get());
  return *code_;
}

LineTables::LineTables(const Install& install) {
  for (const fs::path& file : modules_of(install)) {
    Module& module = modules_.emplace_back(file);
    for (const std::string& source : module.sources()) sources_[source].push_back(&module);
  }
}

std::optional<std::string> LineTables::source_named(const std::string& path) const {
  const std::string ending = fs::path("/" + path).lexically_normal();
  std::optional<std::string> found;
  for (const bool follows_links : {false, true}) {
    for (const auto& [source, modules] : sources_) {
      std::error_code empty_if_gone;
      const std::string whole =
          follows_links ? fs::canonical(source, empty_if_gone).string() : "/" + source;
      if (!whole.ends_with(ending)) continue;
      if (found && path.find('/') == std::string::npos) {
        throw CannotTest(fmt::format("the diff's {} may be {} or {}", path, *found, source),
                         "Write the diff at the top of the source tree.");
      }
      // An extension may have been compiled against a copy of a header.
      if (!found || modules.front() == &modules_.front()) found = source;
    }
    if (found) break;
  }
  return found;
}

bool LineTables::cover_the_server() const {
  return std::ranges::any_of(modules_.front().sources(), [](const std::string& source) {
    return fs::path(source).filename() == "postgres.c";
  });
}

}  // namespace streamcheck
