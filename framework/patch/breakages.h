// The slips that --mutate tries, found in a line's machine code.
#pragma once

#include "framework/model/patch.h"
#include "framework/patch/line_tables.h"

namespace streamcheck {

struct BrokenInstruction {
  std::uint64_t address;
  std::string change;
  std::string bytes;  // as many as it had
  // For a branch that can now go only one way: where the other led, and where this one does.
  std::uint64_t lost_way = 0;
  std::uint64_t kept_way = 0;
};

// `text` is the source line that the row belongs to.
std::vector<BrokenInstruction> breakages_in(const LineRow& row, const MachineCode& code,
                                            const std::string& text);

}  // namespace streamcheck
