#pragma once

#include <string>
#include <string_view>

namespace streamcheck::sql {

inline std::string quoted_with(char quote, std::string_view text) {
  std::string quoted(1, quote);
  for (const char character : text) quoted.append(character == quote ? 2 : 1, character);
  return quoted + quote;
}

inline std::string quote_literal(std::string_view text) {
  return quoted_with('\'', text);
}

inline std::string quote_name(std::string_view name) {
  return quoted_with('"', name);
}

}  // namespace streamcheck::sql
