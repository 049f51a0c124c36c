// Laying out plain text.
#pragma once

#include <string>
#include <vector>

namespace streamcheck {

using TextRow = std::vector<std::string>;

// `alignment` has an 'l' or an 'r' for each column.
std::string text_table(const std::vector<TextRow>& rows, std::string_view alignment);

// Breaks at spaces, and starts each line with `indent`.
std::string wrapped(const std::string& text, const std::string& indent, std::size_t width = 100);

inline constexpr std::size_t mail_columns = 72;

// With a capital, unless it begins with a name, and a full stop.
std::string as_a_sentence(std::string text);

// Each as a sentence after "Note:".
std::string notes_text(const std::vector<std::string>& notes);

// As one would type it into a shell.
std::string command_line(const std::vector<std::string>& words);

}  // namespace streamcheck
