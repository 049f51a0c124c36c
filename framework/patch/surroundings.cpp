#include "framework/patch/surroundings.h"

#include <cstring>

namespace streamcheck {
namespace {

// A function with more is reached from everywhere, and each watched block costs a signal.
constexpr std::size_t most_callers = 6;
constexpr std::size_t most_blocks = 20'000;

using Functions = std::set<const CompiledFunction*>;

// By their bytes, since decoding the whole server would take seconds. A chance match only makes one
// more function watched.
Functions callers_of(const Functions& callees, const MachineCode& code) {
  constexpr std::size_t call_bytes = 5;
  std::map<std::uint64_t, Functions> by_entry;
  for (const CompiledFunction* callee : callees) by_entry[callee->ranges.front().first];
  for (const char opcode : {'\xE8', '\xE9'}) {
    for (std::size_t at = code.text.find(opcode); at < code.text.size() - call_bytes;
         at = code.text.find(opcode, at + 1)) {
      std::int32_t offset = 0;
      std::memcpy(&offset, &code.text[at + 1], sizeof offset);
      const auto callee = by_entry.find(code.text_address + at + call_bytes + offset);
      if (callee != by_entry.end()) callee->second.insert(code.function_at(code.text_address + at));
    }
  }
  Functions callers;
  for (auto& [entry, own] : by_entry) {
    if (own.size() <= most_callers) callers.merge(own);
  }
  std::erase_if(callers, [&](const CompiledFunction* caller) {
    return caller == nullptr || callees.contains(caller);
  });
  return callers;
}

// A block's place is its first instruction that is no padding.
void add_flow(const CompiledFunction& function, Module& module, const Places& changed,
              Places& blocks, std::set<std::pair<Place, Place>>& edges) {
  const std::set<std::uint64_t> starts = basic_blocks_of(function, module.code()).starts;
  Place current{&module, function.ranges.front().first};
  bool is_due = true;
  bool falls_through = false;
  for (const Instruction& instruction : instructions_of(function, module.code())) {
    const Place here{&module, instruction.address};
    is_due |= starts.contains(here.address) || changed.contains(here);
    if (instruction.decoded.mnemonic == ZYDIS_MNEMONIC_NOP && !changed.contains(here)) continue;
    if (std::exchange(is_due, false)) {
      if (falls_through) edges.emplace(current, here);
      blocks.insert(current = here);
    }
    if (instruction.destination() != 0)
      edges.emplace(current, Place{&module, instruction.destination()});
    falls_through =
        !instruction.is(ZYDIS_CATEGORY_UNCOND_BR) && !instruction.is(ZYDIS_CATEGORY_RET);
  }
}

}  // namespace

Surroundings surroundings_of(const Places& places) {
  std::map<Module*, Functions> changed;
  for (const auto& [module, address] : places)
    changed[module].insert(module->code().function_at(address));

  Surroundings around;
  const auto add = [&](const Functions& functions, Module& module, Places& blocks) {
    for (const CompiledFunction* function : functions) {
      if (around.inside.size() + around.callers.size() < most_blocks)
        add_flow(*function, module, places, blocks, around.edges);
    }
  };
  for (const auto& [module, functions] : changed) add(functions, *module, around.inside);
  for (const auto& [module, functions] : changed)
    add(callers_of(functions, module->code()), *module, around.callers);
  std::erase_if(around.edges, [&](const std::pair<Place, Place>& edge) {
    return !around.inside.contains(edge.second) && !around.callers.contains(edge.second);
  });
  return around;
}

}  // namespace streamcheck
