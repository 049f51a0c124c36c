#pragma once

#include <string>

namespace streamcheck {

// With U+FFFD in place of whatever is not UTF-8.
std::string valid_utf8(const std::string& bytes);

}  // namespace streamcheck
