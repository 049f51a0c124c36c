#include "framework/server/symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <filesystem>
#include <map>
#include <memory>

namespace streamcheck {
namespace {

std::string name_in_the_tree(const char* file) {
  return path_in_the_tree(file != nullptr ? file : "");
}

Dwarf_Word attribute_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number);
  return number;
}

class SymbolTable {
 public:
  explicit SymbolTable(const std::string& file) : session_(dwfl_begin(&callbacks), dwfl_end) {
    module_ = dwfl_report_elf(session_.get(), "", file.c_str(), -1, 0, true);
    dwfl_report_end(session_.get(), nullptr, nullptr);
  }

  void add_frames_at(Dwarf_Addr address, Frames& frames) {
    if (module_ == nullptr) return;
    Frame frame;
    Dwarf_Addr bias = 0;
    Dwarf_Die* unit = nullptr;
    // clang writes no .debug_aranges, without which libdw finds no unit by its address.
    while ((unit = dwfl_module_nextcu(module_, unit, &bias)) != nullptr &&
           dwarf_haspc(unit, address - bias) != 1)
      continue;
    if (Dwarf_Line* row = unit != nullptr ? dwarf_getsrc_die(unit, address - bias) : nullptr) {
      dwarf_lineno(row, &frame.line);
      frame.file = name_in_the_tree(dwarf_linesrc(row, nullptr, nullptr));
      add_inlined_frames(*unit, address - bias, frame, frames);
    }
    const char* symbol = dwfl_module_addrname(module_, address);
    frame.function = symbol != nullptr ? symbol : "?";
    // The compiler's copies have names such as f.part.0.
    frame.function.resize(std::min(frame.function.find('.'), frame.function.size()));
    frames.push_back(frame);
  }

 private:
  // Leaves in `frame` the place at which the outermost of them was inlined.
  static void add_inlined_frames(Dwarf_Die& unit, Dwarf_Addr address, Frame& frame,
                                 Frames& frames) {
    std::vector<Dwarf_Die> inlined;
    Dwarf_Die entry;
    for (int end = dwarf_child(&unit, &entry); end == 0;) {
      const bool has_it = dwarf_haspc(&entry, address) == 1;
      if (has_it && dwarf_tag(&entry) == DW_TAG_inlined_subroutine)
        inlined.insert(inlined.begin(), entry);
      end = has_it ? dwarf_child(&entry, &entry) : dwarf_siblingof(&entry, &entry);
    }
    Dwarf_Files* files = nullptr;
    if (dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return;
    for (Dwarf_Die& call : inlined) {
      const char* name = dwarf_diename(&call);
      frame.function = name != nullptr ? name : "?";
      frames.push_back(frame);
      frame.file = name_in_the_tree(
          dwarf_filesrc(files, attribute_of(call, DW_AT_call_file), nullptr, nullptr));
      frame.line = static_cast<int>(attribute_of(call, DW_AT_call_line));
    }
  }

  // The standard search would also ask debuginfod servers.
  static constexpr Dwfl_Callbacks callbacks{.find_debuginfo = dwfl_build_id_find_debuginfo,
                                            .section_address = dwfl_offline_section_address};

  std::unique_ptr<Dwfl, decltype(&dwfl_end)> session_;
  Dwfl_Module* module_ = nullptr;
};

}  // namespace

std::string path_in_the_tree(const std::string& file) {
  const std::string path = std::filesystem::path(file).lexically_normal();
  for (const char* top : {"src/backend/", "src/include/", "src/common/", "src/port/", "src/test/",
                          "src/pl/", "contrib/"}) {
    if (const std::size_t at = path.rfind(top); at != std::string::npos) return path.substr(at);
  }
  return std::filesystem::path(path).filename();
}

Frames frames_at(const std::vector<CodeLocation>& locations) {
  std::map<std::string, SymbolTable> tables;
  Frames frames;
  for (const auto& [module, offset] : locations) {
    const std::string name = std::filesystem::path(module).filename();
    if (name.empty() || name.starts_with("lib") || name.starts_with("streamcheck_") ||
        name.starts_with("linux-vdso"))
      continue;
    tables.try_emplace(module, module).first->second.add_frames_at(offset, frames);
  }
  return frames;
}

}  // namespace streamcheck
