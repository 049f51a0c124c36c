#pragma once

#include "framework/model/patch.h"

namespace streamcheck {

// A patch applies to a newer tree at other line numbers. Gives the diff's lines that the source
// has, with the numbers that they have there.
std::vector<PatchLine> aligned(const std::vector<PatchLine>& lines,
                               const std::vector<std::string>& source);

// A brace or an empty line could be anywhere, so only these tell where a hunk is.
bool has_words(const std::string& line);

}  // namespace streamcheck
