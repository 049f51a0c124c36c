#include "framework/sql/lexer.h"

#include <strings.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <utility>

namespace streamcheck::sql {
namespace {

constexpr std::size_t never = std::string_view::npos;

bool is_name_part(unsigned char character) {
  return std::isalnum(character) != 0 || character == '_' || character >= 0x80;
}

std::size_t end_of_name(std::string_view text, std::size_t from, bool with_dollars = false) {
  while (from < text.size() && (is_name_part(text[from]) || (with_dollars && text[from] == '$')))
    ++from;
  return from;
}

std::size_t end_of_quote(std::string_view text, std::size_t opening, bool has_escapes) {
  for (std::size_t at = opening + 1; at < text.size(); ++at) {
    const bool is_quote = text[at] == text[opening];
    if ((has_escapes && text[at] == '\\') ||
        (is_quote && text.substr(at + 1).starts_with(text[at]))) {
      ++at;
    } else if (is_quote) {
      return at + 1;
    }
  }
  return never;
}

std::size_t end_of_block_comment(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view pair = text.substr(at, 2);
    if (pair != "/*" && pair != "*/") continue;
    depth += pair == "/*" ? 1 : -1;
    ++at;
    if (depth == 0) return at + 1;
  }
  return never;
}

using Piece = std::pair<TokenKind, std::size_t>;

Piece after_dollar(std::string_view text) {
  const std::size_t tag_end = end_of_name(text, 1);
  if (!text.substr(tag_end).starts_with('$')) return {TokenKind::symbol, 1};
  const std::string_view tag = text.substr(0, tag_end + 1);
  const std::size_t closing = text.find(tag, tag.size());
  return {TokenKind::quoted, closing == never ? never : closing + tag.size()};
}

Piece after_colon(std::string_view text) {
  if (text.starts_with("::")) return {TokenKind::symbol, 2};
  const bool quoted = text.starts_with(":'") || text.starts_with(":\"");
  const std::size_t start = quoted ? 2 : 1;
  const std::size_t end = end_of_name(text, start);
  if (end == start || (quoted && !text.substr(end).starts_with(text[1])))
    return {TokenKind::symbol, 1};
  return {TokenKind::variable, quoted ? end + 1 : end};
}

Piece first_piece(std::string_view text) {
  const unsigned char first = text.front();
  if (std::isspace(first) != 0)
    return {TokenKind::space, std::min(text.find_first_not_of(" \t\n\v\f\r"), text.size())};
  if (text.starts_with("--"))
    return {TokenKind::line_comment, std::min(text.find('\n'), text.size())};
  if (text.starts_with("/*")) return {TokenKind::block_comment, end_of_block_comment(text)};
  if (text.starts_with("E'") || text.starts_with("e'"))
    return {TokenKind::quoted, end_of_quote(text, 1, true)};
  if (first == '\'' || first == '"') return {TokenKind::quoted, end_of_quote(text, 0, false)};
  if (first == '$') return after_dollar(text);
  if (first == ':') return after_colon(text);
  if (is_name_part(first)) return {TokenKind::word, end_of_name(text, 0, true)};
  return {TokenKind::symbol, 1};
}

bool is_blank(const Token& token) {
  return token.kind == TokenKind::space || token.kind == TokenKind::line_comment ||
         token.kind == TokenKind::block_comment;
}

bool is_word(const Token& token, std::string_view word) {
  return token.text.size() == word.size() &&
         strncasecmp(token.text.data(), word.data(), word.size()) == 0;
}

// A semicolon ends nothing inside parentheses or a BEGIN ATOMIC body.
class Nesting {
 public:
  void take(const Token& token) {
    if (is_blank(token)) return;
    if (token.text == "(") ++parentheses_;
    if (token.text == ")" && parentheses_ > 0) --parentheses_;
    if ((after_begin_ && is_word(token, "atomic")) || (bodies_ > 0 && is_word(token, "case")))
      ++bodies_;
    if (bodies_ > 0 && is_word(token, "end")) --bodies_;
    after_begin_ = is_word(token, "begin");
  }
  [[nodiscard]] bool is_open() const { return parentheses_ > 0 || bodies_ > 0; }

 private:
  int parentheses_ = 0;
  int bodies_ = 0;
  bool after_begin_ = false;
};

bool is_copy_from_stdin(const Tokens& tokens, std::size_t first) {
  Tokens words;
  std::copy_if(tokens.begin() + static_cast<std::ptrdiff_t>(first), tokens.end(),
               std::back_inserter(words), std::not_fn(is_blank));
  const auto are_from_stdin = [](const Token& one, const Token& next) {
    return is_word(one, "from") && is_word(next, "stdin");
  };
  return !words.empty() && is_word(words.front(), "copy") &&
         std::ranges::adjacent_find(words, are_from_stdin) != words.end();
}

Piece after_copy_from_stdin(std::string_view text) {
  for (std::size_t at = 0; (at = text.find(end_of_copy_data, at)) != never;) {
    at += end_of_copy_data.size();
    if (at == text.size() || text[at] == '\n' || text[at] == '\r')
      return {TokenKind::copy_data, at};
  }
  return {TokenKind::symbol, 1};
}

}  // namespace

Tokens tokens_of(std::string_view text) {
  Tokens tokens;
  std::size_t statement_start = 0;
  for (int line = 1; !text.empty(); text.remove_prefix(tokens.back().text.size())) {
    const bool has_data =
        text.front() == ';' &&
        is_copy_from_stdin(tokens, std::exchange(statement_start, tokens.size() + 1));
    const auto [kind, length] = has_data ? after_copy_from_stdin(text) : first_piece(text);
    tokens.push_back({length == never ? TokenKind::unclosed : kind, text.substr(0, length), line});
    line += static_cast<int>(std::ranges::count(tokens.back().text, '\n'));
  }
  return tokens;
}

std::vector<Tokens> statements_in(const Tokens& tokens) {
  std::vector<Tokens> statements(1);
  Nesting nesting;
  for (const Token& token : tokens) {
    nesting.take(token);
    if (token.text == ";" && !nesting.is_open()) {
      statements.emplace_back();
    } else if (!statements.back().empty() || !is_blank(token)) {
      statements.back().push_back(token);
      if (token.kind == TokenKind::copy_data) statements.emplace_back();
    }
  }
  std::erase_if(statements, [](const Tokens& statement) { return statement.empty(); });
  for (Tokens& statement : statements) {
    while (is_blank(statement.back())) statement.pop_back();
  }
  return statements;
}

std::string text_of(const Tokens& tokens) {
  std::string text;
  for (const Token& token : tokens) text += token.text;
  return text;
}

std::vector<std::string> first_words_of(std::string_view statement) {
  std::vector<std::string> words;
  while (!statement.empty()) {
    const auto [kind, length] = first_piece(statement);
    const Token token{kind, statement.substr(0, length), 0};
    statement.remove_prefix(token.text.size());
    if (is_blank(token)) continue;
    if (kind != TokenKind::word) break;
    for (char& character : words.emplace_back(token.text))
      character = static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
  }
  return words;
}

StatementWithData split_off_copy_data(const std::string& text) {
  if (!text.ends_with(end_of_copy_data)) return {text};
  const Token last = tokens_of(text).back();
  if (last.kind != TokenKind::copy_data) return {text};
  const std::size_t first = last.text.find('\n') + 1;
  return {text.substr(0, text.size() - last.text.size()),
          std::string(last.text.substr(first, last.text.size() - first - 2))};
}

}  // namespace streamcheck::sql
