#include "framework/c_source/outline.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

namespace streamcheck::c_source {
namespace {

using Words = std::set<std::string_view>;

bool has_token(const Tokens& tokens, std::string_view text) {
  return std::ranges::count(tokens, text, &Token::text) > 0;
}

bool is_an_attribute(const Token& token) {
  return token.text == "__attribute__" || token.text.starts_with("pg_attribute_");
}

int change_of_nesting(const Token& token) {
  if (token.text.size() != 1) return 0;
  return static_cast<int>(std::string_view("([{").find(token.text) != std::string_view::npos) -
         static_cast<int>(std::string_view(")]}").find(token.text) != std::string_view::npos);
}

std::vector<std::string> names_declared_by(const Tokens& tokens) {
  static const Words after_a_name{";", ",", "=", "[", ":"};
  std::vector<std::string> names;
  int nesting = 0;
  bool is_in_a_value = false;
  for (std::size_t at = 0; at < tokens.size(); nesting += change_of_nesting(tokens[at++])) {
    if (nesting != 0) continue;
    const auto ahead = [&](std::size_t steps) {
      return at + steps < tokens.size() ? tokens[at + steps].text : ";";
    };
    if (tokens[at].text == "=" || tokens[at].text == ",") is_in_a_value = tokens[at].text == "=";
    if (is_in_a_value) continue;
    if (tokens[at].text == "(" && ahead(1) == "*") return {ahead(2)};
    if (!tokens[at].is_name() || is_an_attribute(tokens[at])) continue;
    if (ahead(1) == "(" && ahead(2) != "*") return {tokens[at].text};
    if (after_a_name.contains(ahead(1))) names.push_back(tokens[at].text);
  }
  return names;
}

bool is_a_table(const Tokens& tokens) {
  const auto value = std::ranges::adjacent_find(tokens, [](const Token& one, const Token& next) {
    return one.text == "=" && next.text == "{";
  });
  return value != tokens.end();
}

Kind kind_of_statement(const Tokens& tokens) {
  static const Words jumps{"return", "break", "continue", "goto"};
  if (jumps.contains(tokens[0].text)) return Kind::jump;
  if (tokens[0].text == "static") return is_a_table(tokens) ? Kind::table : Kind::variable;
  const bool declares =
      tokens.size() > 2 && tokens[0].is_name() && (tokens[1].is_name() || tokens[1].text == "*");
  return declares && !has_token(tokens, "=") ? Kind::variable : Kind::statement;
}

Kind kind_of_declaration(const Tokens& tokens) {
  for (const char* start : {"PG_MODULE_MAGIC", "PG_FUNCTION_INFO_V1", "StaticAssert", ";"}) {
    if (tokens[0].text.starts_with(start)) return Kind::inert;
  }
  if (tokens[0].text == "struct" && tokens.size() == 3) return Kind::inert;
  const bool is_a_macro_call =
      tokens.size() > 1 && tokens[1].text == "(" && !is_an_attribute(tokens[0]);
  return is_a_macro_call || is_a_table(tokens) ? Kind::table : Kind::declaration;
}

class Cutter {
 public:
  std::vector<Piece> cut(const Text& text) {
    Tokens directive;
    for (Token& token : tokens_of(text)) {
      if (!directive.empty() && directive.back().directive != token.directive)
        add_directive(std::exchange(directive, {}));
      if (token.directive != 0) {
        directive.push_back(std::move(token));
      } else {
        take(std::move(token));
      }
    }
    if (!directive.empty()) add_directive(std::move(directive));
    finish(Kind::table);
    return std::move(pieces_);
  }

 private:
  void add_directive(Tokens tokens) {
    static const Words conditionals{"if", "ifdef", "ifndef", "elif", "else", "endif"};
    Piece piece{Kind::inert, std::move(tokens), function_, depth_};
    const std::string word = piece.tokens.size() > 1 ? piece.tokens[1].text : "";
    if (conditionals.contains(word)) piece.kind = Kind::conditional;
    if ((word == "define" || word == "undef") && piece.tokens.size() > 2) {
      const bool is_a_guard = piece.tokens.size() == 3 && pieces_.size() == 1 &&
                              pieces_[0].tokens.back().text == piece.tokens[2].text;
      piece.kind = is_a_guard ? Kind::inert : Kind::macro;
      piece.names = {piece.tokens[2].text};
    }
    pieces_.push_back(std::move(piece));
  }

  void finish(Kind kind) {
    nesting_ = 0;
    if (pending_.empty()) return;
    Piece& piece =
        pieces_.emplace_back(Piece{kind, std::exchange(pending_, {}), function_, depth_});
    if (kind == Kind::signature || kind == Kind::variable || kind == Kind::declaration ||
        kind == Kind::member)
      piece.names = names_declared_by(piece.tokens);
  }

  void add_brace(Token brace) {
    depth_ -= brace.text == "}" ? 1 : 0;
    pending_ = {std::move(brace)};
    finish(Kind::punctuation);
    depth_ += pieces_.back().is("{") ? 1 : 0;
  }

  void take(Token token) {
    if (token.text == "@") {
      finish(function_ != no_function ? Kind::statement : Kind::table);
      function_ = no_function;
      depth_ = 0;
      return;
    }
    // The branches of an #ifdef may leave braces unbalanced. One in the first column mends that.
    if (token.text == "}" && token.column == 1 && function_ != no_function) {
      finish(Kind::statement);
      depth_ = 1;
    }
    const bool opens_a_value = token.text == "{" && !pending_.empty() &&
                               (pending_.back().text == "=" || has_token(pending_, "return") ||
                                (has_token(pending_, "=") && pending_.back().text == ")"));
    if (nesting_ > 0 || opens_a_value || (token.text != "{" && token.text != "}")) {
      nesting_ = std::max(0, nesting_ + change_of_nesting(token));
      pending_.push_back(std::move(token));
      if (nesting_ == 0) function_ != no_function ? end_if_a_statement() : end_if_a_declaration();
    } else if (function_ != no_function) {
      finish(Kind::loop_or_test);
      add_brace(std::move(token));
      if (depth_ == 0) function_ = no_function;
    } else {
      token.text == "{" ? open_body(std::move(token)) : close_type(std::move(token));
    }
  }

  void end_if_a_statement() {
    static const Words heads{"if", "while", "for", "switch"};
    const std::string& first = pending_.front().text;
    const std::string& last = pending_.back().text;
    if (last == ";") {
      finish(pending_.size() == 1 ? Kind::punctuation : kind_of_statement(pending_));
    } else if (last == ")" && heads.contains(first)) {
      finish(Kind::loop_or_test);
    } else if (first == "else" || first == "do" ||
               (last == ":" && (first == "case" || pending_.size() == 2))) {
      finish(Kind::punctuation);
    }
  }

  void end_if_a_declaration() {
    if (pending_.back().text != (is_in_an_enum_ ? "," : ";")) return;
    if (depth_ > 0) return finish(is_in_an_enum_ ? Kind::declaration : Kind::member);
    if (!type_begins_at_) return finish(kind_of_declaration(pending_));

    std::vector<std::string> types = names_declared_by(pending_);
    finish(Kind::punctuation);
    const std::size_t first = *std::exchange(type_begins_at_, std::nullopt);
    const std::string& tag = pieces_[first].tokens.back().text;
    // By PostgreSQL's custom, FooData is used through the pointer type Foo.
    types.insert(types.end(), {tag, tag.substr(0, tag.rfind("Data"))});
    std::erase_if(types, [](const std::string& type) { return type.empty() || type == "struct"; });
    for (std::size_t index = first; index < pieces_.size(); ++index) pieces_[index].types = types;
  }

  void open_body(Token brace) {
    if (!pending_.empty() && pending_.back().is_string()) return finish(Kind::inert);  // extern "C"
    if (depth_ == 0 && !pending_.empty() && pending_.back().text == ")") {
      function_ = static_cast<int>(pieces_.size());
      finish(Kind::signature);
    } else {
      is_in_an_enum_ = has_token(pending_, "enum");
      if (depth_ == 0) type_begins_at_ = pieces_.size();
      finish(Kind::punctuation);
    }
    add_brace(std::move(brace));
  }

  void close_type(Token brace) {
    finish(is_in_an_enum_ ? Kind::declaration : Kind::member);
    is_in_an_enum_ = false;
    if (depth_ > 0) add_brace(std::move(brace));
  }

  std::vector<Piece> pieces_;
  Tokens pending_;
  int nesting_ = 0;  // of brackets in those
  int depth_ = 0;
  int function_ = no_function;
  std::optional<std::size_t> type_begins_at_;
  bool is_in_an_enum_ = false;
};

}  // namespace

Outline::Outline(const Text& text) : pieces_(Cutter().cut(text)) {
  for (int index = 0; index < std::ssize(pieces_); ++index) {
    for (const Token& token : pieces_[index].tokens) {
      std::vector<int>& on_line = by_line_[token.line];
      if (on_line.empty() || on_line.back() != index) on_line.push_back(index);
    }
  }
}

std::vector<int> Outline::pieces_on(int line) const {
  const auto found = by_line_.find(line);
  return found != by_line_.end() ? found->second : std::vector<int>{};
}

bool Outline::runs_on_into_next(int index) const {
  if (index < 0 || index + 1 >= std::ssize(pieces_)) return false;
  const Piece& piece = pieces_[index];
  const Piece& next = pieces_[index + 1];
  if (piece.function == no_function || piece.function != next.function) return false;
  const auto is_plain = [](const Piece& each) {
    return each.kind == Kind::statement || each.kind == Kind::variable;
  };
  if (piece.kind == Kind::signature) return true;
  const Piece& before = pieces_[index - 1];
  const bool is_a_branch = before.kind == Kind::loop_or_test || before.is("else");
  return (piece.is("{") || (is_plain(piece) && !is_a_branch)) &&
         (is_plain(next) || next.kind == Kind::jump || next.kind == Kind::loop_or_test);
}

}  // namespace streamcheck::c_source
