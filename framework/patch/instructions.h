#pragma once

#include <Zydis/Zydis.h>

#include <array>
#include <optional>
#include <set>

#include "framework/patch/machine_code.h"

namespace streamcheck {

struct Instruction {
  std::uint64_t address;
  ZydisDecodedInstruction decoded;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;

  [[nodiscard]] std::uint64_t end() const { return address + decoded.length; }
  [[nodiscard]] bool is(ZydisInstructionCategory category) const {
    return decoded.meta.category == category;
  }
  // 0 unless the instruction itself says where it goes.
  [[nodiscard]] std::uint64_t destination() const {
    return decoded.raw.imm[0].is_relative != 0 ? end() + decoded.raw.imm[0].value.s : 0;
  }
};

std::optional<Instruction> instruction_at(std::uint64_t address, const MachineCode& code);
std::vector<Instruction> instructions_of(const CompiledFunction& function, const MachineCode& code);

// How control flows through one function.
struct BasicBlocks {
  std::set<std::uint64_t> starts;
  std::set<std::uint64_t> joins;  // both a branch and the instruction before lead there
};
BasicBlocks basic_blocks_of(const CompiledFunction& function, const MachineCode& code);

// The same for the same instructions, wherever the linker has put them and what they refer to.
std::uint64_t fingerprint_of(const CompiledFunction& function, const MachineCode& code);

}  // namespace streamcheck
