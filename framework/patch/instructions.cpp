#include "framework/patch/instructions.h"

#include "framework/model/stable_hash.h"

namespace streamcheck {

std::vector<Instruction> instructions_of(const CompiledFunction& function,
                                         const MachineCode& code) {
  std::vector<Instruction> instructions;
  for (const auto& [first, end] : function.ranges) {
    for (std::uint64_t address = first; address < end; address = instructions.back().end()) {
      const std::optional<Instruction> next = instruction_at(address, code);
      if (!next) break;
      instructions.push_back(*next);
    }
  }
  return instructions;
}

std::optional<Instruction> instruction_at(std::uint64_t address, const MachineCode& code) {
  const std::uint64_t offset = address - code.text_address;
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  Instruction instruction{address};
  if (offset >= code.text.size() ||
      !ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, &code.text[offset], code.text.size() - offset,
                                           &instruction.decoded, instruction.operands.data())))
    return std::nullopt;
  return instruction;
}

BasicBlocks basic_blocks_of(const CompiledFunction& function, const MachineCode& code) {
  BasicBlocks blocks;
  std::set<std::uint64_t> fallen_into;
  for (const Instruction& instruction : instructions_of(function, code)) {
    const bool leaves =
        instruction.is(ZYDIS_CATEGORY_UNCOND_BR) || instruction.is(ZYDIS_CATEGORY_RET);
    if (leaves || instruction.is(ZYDIS_CATEGORY_COND_BR)) {
      blocks.starts.insert(instruction.end());
      blocks.joins.insert(instruction.destination());
    }
    // What is padded for alignment begins after the padding.
    if (!leaves && instruction.decoded.mnemonic != ZYDIS_MNEMONIC_NOP)
      fallen_into.insert(instruction.end());
  }
  blocks.starts.insert(blocks.joins.begin(), blocks.joins.end());
  std::erase_if(blocks.joins,
                [&](std::uint64_t address) { return !fallen_into.contains(address); });
  return blocks;
}

std::uint64_t fingerprint_of(const CompiledFunction& function, const MachineCode& code) {
  std::uint64_t hash = stable_hash("");
  for (const Instruction& instruction : instructions_of(function, code)) {
    const ZydisDecodedInstruction& decoded = instruction.decoded;
    std::string bytes(code.text.substr(instruction.address - code.text_address, decoded.length));
    const std::uint64_t destination = instruction.destination();
    if (destination != 0 && !function.has(destination)) {
      const CompiledFunction* callee = code.function_at(destination);
      bytes.resize(decoded.raw.imm[0].offset);
      bytes += callee != nullptr ? callee->name : "";
    } else if (destination == 0 && (decoded.attributes & ZYDIS_ATTRIB_IS_RELATIVE) != 0) {
      bytes.erase(decoded.raw.disp.offset, decoded.raw.disp.size / 8);
    }
    hash = stable_hash(bytes, hash);
  }
  return hash;
}

}  // namespace streamcheck
