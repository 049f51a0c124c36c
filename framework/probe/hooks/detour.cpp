// The server calls its stream functions directly, so symbol interposition never sees them. We
// patch the code in the postmaster's memory instead, and every child inherits the result.
//
//   function:     push %r15; push %r14; mov %rsi,%r14; ...rest
//
// becomes
//
//   function:     jmp entry; (leftover bytes); ...rest
//   entry:        movb $1,was_called; jmp *replacement
//   trampoline:   push %r15; push %r14; mov %rsi,%r14; jmp ...rest
//
// A five-byte jump reaches 2 GB, so entry and trampoline live in a page mapped near the function.
// The moved instructions may be relative to their own address, and are then re-aimed.

#include "framework/probe/hooks/detour.h"

#include <Zydis/Zydis.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstring>

namespace streamcheck::probe {
namespace {

using Byte = std::uint8_t;

constexpr std::uintptr_t page_bytes = 4096;
constexpr int jump_bytes = 5;
constexpr Byte jump_opcode = 0xE9;
constexpr Byte short_jump_opcode = 0xEB;

// Each detour keeps one in its own page.
struct MovedCode {
  std::uintptr_t begin;
  std::uintptr_t end;
  const MovedCode* next;
};
const MovedCode* first_moved = nullptr;

const MovedCode* moved_code_at(std::uintptr_t address) {
  const MovedCode* moved = first_moved;
  while (moved != nullptr && (address < moved->begin || address >= moved->end)) moved = moved->next;
  return moved;
}

Byte* page_of(Byte* code) {
  return code - reinterpret_cast<std::uintptr_t>(code) % page_bytes;
}

// Searches downwards, since the heap grows up from the end of the program.
Byte* map_page_near(Byte* code) {
  constexpr std::uintptr_t reach_bytes = 1U << 30U;
  constexpr std::uintptr_t step_bytes = 16 * page_bytes;
  for (std::uintptr_t distance = step_bytes; distance < reach_bytes; distance += step_bytes) {
    void* page = mmap(page_of(code) - distance, page_bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (page != MAP_FAILED) return static_cast<Byte*>(page);
  }
  return nullptr;
}

class Writer {
 public:
  explicit Writer(Byte* position) : position_(position) {}

  [[nodiscard]] Byte* position() const { return position_; }

  void bytes(const void* source, std::size_t count) {
    std::memcpy(position_, source, count);
    position_ += count;
  }

  void byte(Byte value) { bytes(&value, 1); }

  // The last four bytes of a branch.
  void distance_to(const Byte* destination) {
    const auto distance = static_cast<std::int32_t>(destination - (position_ + 4));
    bytes(&distance, sizeof distance);
  }

  void jump(const Byte* destination) {
    byte(jump_opcode);
    distance_to(destination);
  }

  // Through %r11, which holds nothing when a function is entered.
  void set_flag(bool* flag) {
    bytes("\x49\xBB", 2);
    bytes(&flag, sizeof flag);
    bytes("\x41\xC6\x03\x01", 4);
  }

  void far_jump(void* destination) {
    byte(0xFF);
    byte(0x25);
    distance_to(position_ + 4);
    bytes(&destination, sizeof destination);
  }

 private:
  Byte* position_;
};

bool move_branch(const ZydisDecodedInstruction& instruction, Byte* source, const Byte* patch_begin,
                 Writer& out) {
  const Byte* destination = source + instruction.length + instruction.raw.imm[0].value.s;
  if (destination >= patch_begin && destination < patch_begin + jump_bytes) return false;

  if (instruction.raw.imm[0].size == 32) {
    out.bytes(source, instruction.length - 4);
  } else if (instruction.opcode == short_jump_opcode) {
    out.byte(jump_opcode);
  } else if ((instruction.opcode & 0xF0U) == 0x70) {
    // A short conditional jump, widened.
    out.byte(0x0F);
    out.byte(instruction.opcode + 0x10);
  } else {
    return false;
  }
  out.distance_to(destination);
  return true;
}

bool move_instruction(const ZydisDecodedInstruction& instruction, Byte* source,
                      const Byte* patch_begin, Writer& out) {
  if (instruction.raw.imm[0].is_relative != 0) {
    return move_branch(instruction, source, patch_begin, out);
  }
  Byte* copy = out.position();
  out.bytes(source, instruction.length);
  if ((instruction.attributes & ZYDIS_ATTRIB_IS_RELATIVE) != 0) {
    const auto displacement =
        static_cast<std::int32_t>(instruction.raw.disp.value + (source - copy));
    std::memcpy(copy + instruction.raw.disp.offset, &displacement, sizeof displacement);
  }
  return true;
}

bool write_trampoline(Byte* function, Writer& out) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  Byte* source = function;
  while (source < function + jump_bytes) {
    ZydisDecodedInstruction instruction;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, nullptr, source,
                                                    ZYDIS_MAX_INSTRUCTION_LENGTH, &instruction)) ||
        !move_instruction(instruction, source, function, out)) {
      return false;
    }
    source += instruction.length;
    const bool function_ends = instruction.meta.category == ZYDIS_CATEGORY_RET;
    if (function_ends && source < function + jump_bytes) return false;
  }
  out.jump(source);
  auto* moved = reinterpret_cast<MovedCode*>(page_of(out.position()) + page_bytes) - 1;
  *moved = {reinterpret_cast<std::uintptr_t>(function), reinterpret_cast<std::uintptr_t>(source),
            first_moved};
  first_moved = moved;
  return true;
}

bool protect(Byte* code, std::size_t count, int protection) {
  return mprotect(page_of(code), code + count - page_of(code), protection) == 0;
}

}  // namespace

void* place_detour(void* function, void* replacement, bool* was_called) {
  auto* code = static_cast<Byte*>(function);
  Byte* entry = map_page_near(code);
  if (entry == nullptr) return nullptr;

  Writer out(entry);
  out.set_flag(was_called);
  out.far_jump(replacement);
  Byte* trampoline = out.position();
  if (!write_trampoline(code, out) || !protect(entry, page_bytes, PROT_READ | PROT_EXEC) ||
      !protect(code, jump_bytes, PROT_READ | PROT_WRITE | PROT_EXEC)) {
    return nullptr;
  }
  Writer(code).jump(entry);
  return protect(code, jump_bytes, PROT_READ | PROT_EXEC) ? trampoline : nullptr;
}

bool is_moved(std::uintptr_t address) {
  return moved_code_at(address) != nullptr;
}

std::uintptr_t entry_if_moved(std::uintptr_t address) {
  return is_moved(address) ? moved_code_at(address)->begin : address;
}

}  // namespace streamcheck::probe
