// One file before and after a patch, as far as its diff and its source tell.
#pragma once

#include "framework/c_source/tokens.h"
#include "framework/model/patch.h"

namespace streamcheck {

struct FileVersions {
  std::vector<PatchLine> lines;  // the diff's, with the numbers that they have in `after`
  c_source::Text before;
  c_source::Text after;
  bool is_whole = false;  // otherwise a line that the diff does not show begins with `unknown_line`

  // Of the runs of changed lines: how many the source has, and how many it has not got yet.
  int applied = 0;
  int unapplied = 0;
  // Changed lines with words: all, and those that the source has in neither form.
  Number changed_lines = 0;
  Number lost_lines = 0;

  [[nodiscard]] bool source_has_the_patch() const { return applied > 0 && unapplied == 0; }
};

// `source` may have the patch, lack it, or have a part, and at any offset.
FileVersions versions_from_source(const std::vector<PatchLine>& diff, const c_source::Text& source);

// By the diff's own line numbers.
FileVersions versions_from_diff(const std::vector<PatchLine>& diff);

}  // namespace streamcheck
