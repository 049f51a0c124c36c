#include "framework/patch/breakages.h"

#include <span>

#include "framework/patch/instructions.h"

namespace streamcheck {
namespace {

constexpr char nop_opcode = '\x90';
constexpr char return_opcode = '\xC3';
constexpr char jump_opcode = '\xE9';
constexpr char short_jump_opcode = '\xEB';

enum class ResultUse { none, read, overwritten };

ResultUse use_of(ZydisRegister result, const Instruction& instruction) {
  const auto is_result = [&](ZydisRegister used) {
    return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, used) == result;
  };
  const auto operands = std::span(instruction.operands).first(instruction.decoded.operand_count);
  const ZydisMnemonic mnemonic = instruction.decoded.mnemonic;
  if (mnemonic == ZYDIS_MNEMONIC_NOP) return ResultUse::none;
  const bool clears = (mnemonic == ZYDIS_MNEMONIC_XOR || mnemonic == ZYDIS_MNEMONIC_PXOR) &&
                      operands[0].reg.value == operands[1].reg.value;
  ResultUse use = ResultUse::none;
  for (const ZydisDecodedOperand& operand : operands) {
    if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY &&
        (is_result(operand.mem.base) || is_result(operand.mem.index)))
      return ResultUse::read;
    if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER || !is_result(operand.reg.value)) continue;
    if (!clears && operand.actions != ZYDIS_OPERAND_ACTION_WRITE) return ResultUse::read;
    use = ResultUse::overwritten;
  }
  return use;
}

// Follows every way through the function, until the register gets another value.
bool is_read_from(std::uint64_t start, ZydisRegister result, const MachineCode& code) {
  const CompiledFunction* function = code.function_at(start - 1);
  std::set<std::uint64_t> passed;
  for (std::vector<std::uint64_t> open{start}; !open.empty();) {
    const std::uint64_t address = open.back();
    open.pop_back();
    if (function == nullptr || !function->has(address) || !passed.insert(address).second) continue;
    const std::optional<Instruction> next = instruction_at(address, code);
    const ResultUse use = next ? use_of(result, *next) : ResultUse::read;
    if (use == ResultUse::read) return true;
    if (use == ResultUse::overwritten || next->is(ZYDIS_CATEGORY_CALL) ||
        next->is(ZYDIS_CATEGORY_RET))
      continue;
    if (next->destination() != 0) open.push_back(next->destination());
    if (!next->is(ZYDIS_CATEGORY_UNCOND_BR)) open.push_back(next->end());
  }
  return false;
}

// A result that is passed on untouched shows in no instruction, so the source must tell.
bool may_pass_on_a_result(const std::string& text) {
  return text.find("return") != std::string::npos || text.find(" = ") != std::string::npos;
}

std::vector<BrokenInstruction> broken_branches(const Instruction& branch, std::string bytes) {
  const bool is_short = bytes.size() == 2 && (bytes[0] & 0xF0) == 0x70;
  const bool is_near = bytes.size() == 6 && bytes[0] == 0x0F;
  if (!is_short && !is_near) return {};
  const std::string jump = is_short ? std::string{short_jump_opcode, bytes[1]}
                                    : std::string{nop_opcode, jump_opcode} + bytes.substr(2);
  // The lowest bit of the opcode negates its condition.
  bytes[is_short ? 0 : 1] ^= 1;
  return {{branch.address, "branch inverted", bytes},
          {branch.address, "branch always taken", jump, branch.end(), branch.destination()},
          {branch.address, "branch never taken", std::string(bytes.size(), nop_opcode),
           branch.destination(), branch.end()}};
}

std::vector<BrokenInstruction> broken(const Instruction& instruction, const MachineCode& code,
                                      const std::string& text) {
  const std::uint64_t address = instruction.address;
  const std::size_t length = instruction.decoded.length;
  if (instruction.is(ZYDIS_CATEGORY_COND_BR))
    return broken_branches(instruction,
                           std::string(code.text.substr(address - code.text_address, length)));
  if (may_pass_on_a_result(text)) return {};
  if (instruction.is(ZYDIS_CATEGORY_CALL) &&
      !is_read_from(instruction.end(), ZYDIS_REGISTER_RAX, code) &&
      !is_read_from(instruction.end(), ZYDIS_REGISTER_ZMM0, code))
    return {{address, "call skipped", std::string(length, nop_opcode)}};
  const CompiledFunction* function = code.function_at(address);
  const bool is_tail_call = instruction.is(ZYDIS_CATEGORY_UNCOND_BR) && function != nullptr &&
                            instruction.destination() != 0 &&
                            !function->has(instruction.destination());
  if (!is_tail_call) return {};
  return {{address, "call skipped", return_opcode + std::string(length - 1, nop_opcode)}};
}

}  // namespace

std::vector<BrokenInstruction> breakages_in(const LineRow& row, const MachineCode& code,
                                            const std::string& text) {
  std::vector<BrokenInstruction> found;
  for (std::uint64_t address = row.code.first; address < row.code.second;) {
    const std::optional<Instruction> instruction = instruction_at(address, code);
    if (!instruction) break;
    for (BrokenInstruction& each : broken(*instruction, code, text))
      found.push_back(std::move(each));
    address = instruction->end();
  }
  return found;
}

}  // namespace streamcheck
