#include "framework/patch/machine_code.h"

#include <gelf.h>

#include <algorithm>

namespace streamcheck {
namespace {

void add_functions(Elf* elf, const GElf_Shdr& header, Elf_Data* symbols, MachineCode& code) {
  std::map<std::string, std::size_t> by_name;
  std::vector<std::pair<std::string, AddressRange>> cold_parts;
  GElf_Sym symbol;
  for (int index = 0; gelf_getsym(symbols, index, &symbol) != nullptr; ++index) {
    if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0) continue;
    const char* text = elf_strptr(elf, header.sh_link, symbol.st_name);
    const std::string name = text != nullptr ? text : "";
    const AddressRange range{symbol.st_value, symbol.st_value + symbol.st_size};
    if (const std::size_t cold = name.find(".cold"); cold != std::string::npos) {
      cold_parts.emplace_back(name.substr(0, cold), range);
      continue;
    }
    by_name[name] = code.function_by_range[range.first] = code.functions.size();
    code.functions.push_back({name.substr(0, name.find('.')), {range}});
  }
  for (const auto& [name, range] : cold_parts) {
    if (!by_name.contains(name)) continue;
    code.function_by_range[range.first] = by_name[name];
    code.functions[by_name[name]].ranges.push_back(range);
  }
}

}  // namespace

bool CompiledFunction::has(std::uint64_t address) const {
  return std::ranges::any_of(ranges, [&](const AddressRange& range) {
    return address >= range.first && address < range.second;
  });
}

const CompiledFunction* MachineCode::function_at(std::uint64_t address) const {
  const auto after = function_by_range.upper_bound(address);
  if (address - text_address >= text.size() || after == function_by_range.begin()) return nullptr;
  const CompiledFunction& function = functions[std::prev(after)->second];
  return function.has(address) ? &function : nullptr;
}

MachineCode read_machine_code(Elf* elf) {
  MachineCode code;
  std::size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr) continue;
    const char* text = elf_strptr(elf, names, header.sh_name);
    const std::string_view name = text != nullptr ? text : "";
    if (name != ".text" && name != ".rodata" && name != ".symtab") continue;
    Elf_Data* data = elf_getdata(section, nullptr);
    if (data == nullptr || data->d_buf == nullptr) continue;
    const std::string_view bytes(static_cast<const char*>(data->d_buf), data->d_size);
    if (name == ".symtab") add_functions(elf, header, data, code);
    if (name == ".rodata") code.constants = bytes;
    if (name != ".text") continue;
    code.text = bytes;
    code.text_address = header.sh_addr;
  }
  return code;
}

}  // namespace streamcheck
