#pragma once

#include <string>

namespace streamcheck {

// With U+FFFD in place of whatever is not UTF-8.
std::string valid_utf8(const std::string& bytes);

// Ends a longer text with "...", between two characters.
std::string abridged(const std::string& text, std::size_t max_bytes);

}  // namespace streamcheck
