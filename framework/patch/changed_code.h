// The code that stands for each change of a diff.
#pragma once

#include "framework/patch/name_uses.h"

namespace streamcheck {

struct ChangedLine {
  Places places;
  Places entries;  // of the functions that it is in
  bool has_code = false;
  bool cannot_happen = false;
  std::string function;  // that it is in, or else what it declares

  // Then any target may depend on it.
  [[nodiscard]] bool is_in_no_function() const {
    return has_code && places.empty() && entries.empty();
  }
};

// One for each of the file's lines.
//
// A statement's line counts by its own code, or else by the statement's. A deletion counts by the
// code around it, on its first line. A macro or a declaration counts where it is used. Comments and
// white space have no code.
std::vector<ChangedLine> changed_code_of(const BuiltFile& file, BuiltSources& sources);

}  // namespace streamcheck
