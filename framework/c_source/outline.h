// A C file cut into statements and declarations, by its punctuation alone. That is enough to say
// which lines belong together, and needs neither the headers nor the compiler's flags.
#pragma once

#include <map>

#include "framework/c_source/tokens.h"

namespace streamcheck::c_source {

enum class Kind {
  // In a function.
  signature,
  statement,
  jump,          // return, break, continue or goto
  loop_or_test,  // the head of an if, a switch or a loop
  variable,      // a declaration that runs no code
  // In a function or outside.
  punctuation,  // a brace, else, do, a label, or the first or last line of a struct or an enum
  table,        // an initialiser in braces, or a list of macro calls
  macro,
  conditional,  // #if and its kin
  inert,        // #include, a header's guard, a static assertion, or what only the loader reads
  // Outside.
  declaration,
  member,  // of a struct or a union
};

inline constexpr int no_function = -1;

struct Piece {
  Kind kind = Kind::statement;
  Tokens tokens;
  int function = no_function;      // the index of its signature
  int depth = 0;                   // of braces
  std::vector<std::string> names;  // that it declares
  std::vector<std::string> types;  // of a member: what its struct is called

  [[nodiscard]] int first_line() const { return tokens.front().line; }
  [[nodiscard]] int last_line() const { return tokens.back().line; }
  [[nodiscard]] bool is(const char* text) const {
    return tokens.size() == 1 && tokens.front().text == text;
  }
};

// Stands for a line whose text is not known. It ends any comment, statement and function.
inline constexpr const char* unknown_line = "/**/ @";

class Outline {
 public:
  explicit Outline(const Text& text);

  // In the order in which they end.
  [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }

  // The indexes of those with a token on that line.
  [[nodiscard]] std::vector<int> pieces_on(int line) const;

  // Does the next piece run whenever this one does, errors aside, and only then?
  [[nodiscard]] bool runs_on_into_next(int index) const;

 private:
  std::vector<Piece> pieces_;
  std::map<int, std::vector<int>> by_line_;
};

}  // namespace streamcheck::c_source
