#include "framework/c_source/tokens.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <string_view>

namespace streamcheck::c_source {
namespace {

bool is_in_a_word(unsigned char byte) {
  return std::isalnum(byte) != 0 || byte == '_' || byte > 127;
}

std::size_t length_of_token(std::string_view rest) {
  if (is_in_a_word(rest[0])) return std::ranges::find_if_not(rest, is_in_a_word) - rest.begin();
  if (rest[0] == '"' || rest[0] == '\'') {
    std::size_t at = 1;
    while (at < rest.size() && rest[at] != rest[0]) at += rest[at] == '\\' ? 2 : 1;
    return std::min(at + 1, rest.size());
  }
  constexpr std::array pairs{"->", "&&", "||", "==", "!=", "<=", ">=", "++", "--"};
  return std::ranges::any_of(pairs, [&](const char* pair) { return rest.starts_with(pair); }) ? 2
                                                                                              : 1;
}

}  // namespace

bool Token::is_name() const {
  return is_in_a_word(text[0]) && std::isdigit(static_cast<unsigned char>(text[0])) == 0;
}

Tokens tokens_of(const Text& text) {
  Tokens tokens;
  bool is_in_a_comment = false;
  int directive = 0;
  for (int number = 1; number <= std::ssize(text); ++number) {
    const std::string_view line = text[number - 1];
    for (std::size_t at = 0; at < line.size();) {
      const std::string_view rest = line.substr(at);
      if (rest.starts_with(is_in_a_comment ? "*/" : "/*")) {
        is_in_a_comment = !is_in_a_comment;
        at += 2;
      } else if (is_in_a_comment || rest == "\\" ||
                 std::isspace(static_cast<unsigned char>(rest[0])) != 0) {
        ++at;
      } else if (rest.starts_with("//")) {
        break;
      } else {
        if (rest[0] == '#' && directive == 0) directive = number;
        const std::size_t length = length_of_token(rest);
        tokens.push_back(
            {std::string(rest.substr(0, length)), number, static_cast<int>(at) + 1, directive});
        at += length;
      }
    }
    if (!line.ends_with('\\') && !is_in_a_comment) directive = 0;
  }
  return tokens;
}

}  // namespace streamcheck::c_source
