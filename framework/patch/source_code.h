// One source file beside its machine code: which instructions show that a statement has run.
//
// An optimiser moves a line's instructions out of their branch, and joins those of equal lines. So
// only a row that begins a statement counts, and only where no other way leads to it.
#pragma once

#include "framework/c_source/outline.h"
#include "framework/patch/instructions.h"
#include "framework/patch/line_tables.h"

namespace streamcheck {

struct Place {
  Module* module;
  std::uint64_t address;

  auto operator<=>(const Place&) const = default;  // NOLINT(modernize-use-nullptr): false alarm
};
using Places = std::set<Place>;

class SourceCode {
 public:
  SourceCode(std::string source, const c_source::Text& text, const LineTables& tables);

  [[nodiscard]] const c_source::Outline& outline() const { return outline_; }

  // For one line of a piece in a function. Empty if nothing shows whether it has run.
  Places places_of(int piece, int line);

  // For what stood in a function before this line, and has been removed.
  Places places_around(int line);

  // Of each compiled function that has code of the function with this signature.
  Places entries_of(int signature);

  // The function that goes on from before this line to it, or no_function.
  [[nodiscard]] int function_across(int line) const;

 private:
  std::optional<std::uint64_t> witness_of(const LineRow& row,
                                          const std::vector<LineRow>& of_its_line, Module& module);
  Places beginnings_on(int line);
  Places instructions_on(int line);
  Places beginnings_of(int piece);
  Places of_its_straight_line(int piece);
  bool is_joined_with_a_twin(int piece);
  const BasicBlocks& blocks_of(const CompiledFunction& function, Module& module);

  std::string source_;
  c_source::Outline outline_;
  std::vector<Module*> modules_;
  std::map<const CompiledFunction*, BasicBlocks> blocks_;
  std::map<int, Places> entries_;
};

}  // namespace streamcheck
