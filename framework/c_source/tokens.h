// C source as the preprocessor first sees it: no comment is left, and no macro is expanded.
#pragma once

#include <string>
#include <vector>

namespace streamcheck::c_source {

using Text = std::vector<std::string>;  // its lines

struct Token {
  std::string text;
  int line = 0;
  int column = 0;     // in bytes and from 1, as line tables count
  int directive = 0;  // the first line of the preprocessor directive that it is in, or 0

  [[nodiscard]] bool is_name() const;
  [[nodiscard]] bool is_string() const { return text.starts_with('"'); }
};
using Tokens = std::vector<Token>;

Tokens tokens_of(const Text& text);

}  // namespace streamcheck::c_source
