#pragma once

#include <map>

#include "framework/model/patch.h"

namespace streamcheck {

// A patch applies to a newer tree at other line numbers. For each of the diff's lines that the
// source has, by its index, gives the number that it has there.
std::map<int, int> aligned(const std::vector<PatchLine>& lines,
                           const std::vector<std::string>& source);

// A brace or an empty line could be anywhere, so only these tell where a hunk is.
bool has_words(const std::string& line);

}  // namespace streamcheck
