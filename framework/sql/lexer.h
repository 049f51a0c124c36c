// As much of SQL's lexical rules as it takes to find statements, comment lines and psql's
// variables.
#pragma once

#include <optional>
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
  copy_data,  // from the semicolon of COPY ... FROM stdin to the end of the line `\.`
  unclosed,   // a quote or comment that runs to the end of the text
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

// Of a statement, in lower case: those that come before anything that is no word.
std::vector<std::string> first_words_of(std::string_view statement);

inline constexpr std::string_view end_of_copy_data = "\n\\.";

struct StatementWithData {
  std::string statement;
  std::optional<std::string> copy_data;
};
StatementWithData split_off_copy_data(const std::string& text);

// As it stands in a script: with a semicolon, unless its data follows.
inline std::string terminated(const std::string& statement) {
  return statement + (statement.ends_with(end_of_copy_data) ? "\n" : ";\n");
}

}  // namespace streamcheck::sql
