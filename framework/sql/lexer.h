// As much of SQL's lexical rules as it takes to find statements, comment lines and psql's
// variables.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace streamcheck::sql {

enum class TokenKind {
  space,
  line_comment,
  block_comment,
  quoted,  // a string, a dollar-quoted string or a quoted name
  word,
  variable,  // :name, :'name' or :"name"
  symbol,
  unclosed,  // a quote or comment that runs to the end of the text
};

struct Token {
  TokenKind kind;
  std::string_view text;
  int line;
};
using Tokens = std::vector<Token>;

// The tokens point into `text`, and make up all of it.
Tokens tokens_of(std::string_view text);

// Splits at semicolons as psql does. Leaves out what stands between statements.
std::vector<Tokens> statements_in(const Tokens& tokens);

std::string text_of(const Tokens& tokens);

}  // namespace streamcheck::sql
