#include "framework/sql/typed_markers.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <regex>

#include "framework/model/errors.h"
#include "framework/sql/lexer.h"

namespace streamcheck::sql {
namespace {

// The parser refuses a longer marker, and std::regex recurses for each character.
constexpr std::size_t max_examined_bytes = 1000;
constexpr std::array keywords{"relations", "parameter", "setup", "operation", "observe",
                              "expect",    "event",     "actor", "setting",   "recorded"};

std::regex pattern(const std::string& text) {
  return std::regex(text, std::regex::icase);
}

// What word processors and web pages put in place of a space, a dash and a colon.
std::string in_ascii(std::string text) {
  static const std::regex invisible("\u200B|\u200C|\u200D|\u2060|\uFEFF|\u00AD");
  static const std::regex space("\u00A0|\u1680|\xE2\x80[\x80-\x8A]|\u202F|\u205F|\u3000");
  static const std::regex dash("\xE2\x80[\x90-\x95]|\u2212");
  static const std::regex colon("\uFF1A");
  text = std::regex_replace(std::regex_replace(text, invisible, ""), space, " ");
  return std::regex_replace(std::regex_replace(text, dash, "-"), colon, ":");
}

std::string lower_case(std::string text) {
  for (char& character : text)
    character = static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
  return text;
}

// Within two slips of the finger.
bool resembles(const std::string& typed, std::string_view word) {
  std::vector<std::size_t> distances(word.size() + 1);
  std::iota(distances.begin(), distances.end(), 0);
  for (const char character : lower_case(typed)) {
    std::size_t diagonal = distances[0]++;
    for (std::size_t at = 1; at <= word.size(); ++at) {
      const std::size_t replaced = diagonal + (character == word[at - 1] ? 0 : 1);
      diagonal = distances[at];
      distances[at] = std::min({replaced, distances[at] + 1, distances[at - 1] + 1});
    }
  }
  return distances.back() <= 2;
}

bool resembles_a_keyword(const std::string& word) {
  return std::ranges::any_of(keywords, [&](const char* keyword) {
    return resembles(word, keyword) || lower_case(word).starts_with(keyword);
  });
}

bool looks_like_a_marker(std::string_view line) {
  static const std::regex opening =
      pattern(R"([^a-z]*([a-z]+(?:[-_ .]ch[a-z]*)?)([^a-z]+)([a-z]+)([^]*))");
  static const std::regex command_line = pattern(R"(\s+--[a-z][^]*)");
  static const std::regex ending =
      pattern(R"(streamcheck\s*:\s*(setup|operation|observe|expect|(event|actor)\s+\w+))"
              R"((\s+(read-only|compare-pages|unordered|races|not-in-baseline))*[\s*/]*$)");
  const std::string text = in_ascii(std::string(line.substr(0, max_examined_bytes)));
  std::smatch parts;
  if (std::regex_match(text, parts, opening) && resembles(parts[1], "streamcheck") &&
      resembles_a_keyword(parts[3])) {
    // `streamcheck setup --pg X` and `streamcheck exec` are commands, and prose goes on in words.
    static const std::regex prose = pattern(R"(\s+[a-z]+\s+[a-z]+\s[^]*)");
    const bool has_colon = parts.str(2).find_first_of(":;=") != std::string::npos;
    const bool is_exact = std::ranges::count(keywords, lower_case(parts[3])) > 0;
    const std::string rest = parts[4];
    if (has_colon) return true;
    if (lower_case(parts[3]) == "exec" || std::regex_match(rest, command_line)) return false;
    return is_exact || !std::regex_match(rest, prose);
  }
  return std::regex_search(text, ending);
}

class MarkerReader {
 public:
  explicit MarkerReader(const std::string& file) : file_(file) {}

  std::string plain_form_of(const Token& token) {
    line_ = token.line;
    if (token.kind == TokenKind::line_comment) return of_line_comment(token.text);
    if (token.kind == TokenKind::block_comment) check_block_comment(token.text);
    return std::string(token.text);
  }

 private:
  [[noreturn]] void refuse(const std::string& problem, const std::string& remedy) const {
    throw CannotTest(fmt::format("{}:{}: {}", file_, line_, problem), remedy);
  }

  // A part that is commented out with its statements is meant to be left out.
  void check_block_comment(std::string_view rest) {
    for (; !rest.empty(); ++line_) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(rest.size(), line.size() + 1));
      if (looks_like_a_marker(line) && rest.find(';') == std::string_view::npos)
        refuse("this looks like a marker, and is in a block comment",
               "Write it as `-- streamcheck: ...`, on a line of its own.");
    }
  }

  [[nodiscard]] std::string of_line_comment(std::string_view comment) const {
    static const std::regex marker = pattern(R"(--\s*streamcheck\s*:\s*([a-z]*)([^]*))");
    std::string typed(comment);
    if (typed.find('\r') < typed.size() - 1 &&
        lower_case(typed).find("streamcheck") != std::string::npos)
      refuse("a line ends in a carriage return alone", "Save the file with LF or CRLF.");
    if (typed.size() > max_examined_bytes) return typed;

    const std::string text = in_ascii(typed);
    std::smatch parts;
    if (!std::regex_match(text, parts, marker)) {
      if (!looks_like_a_marker(typed)) return typed;
      refuse("this looks like a marker, and is none",
             "Start it with `-- streamcheck:`, or reword the comment.");
    }
    const std::string keyword = lower_case(parts[1]);
    // A name in double quotes stays as it is.
    const bool keeps_characters =
        typed.find('"') != std::string::npos && std::regex_match(typed, marker);
    if (keeps_characters) std::regex_match(typed, parts, marker);
    const std::string arguments = keyword == "setting" ? parts.str(2) : without_remark(parts[2]);
    if (keyword == "parameter") check_parameter(in_ascii(arguments));
    const bool is_plain =
        (text == typed || keeps_characters) && keyword == parts[1] && arguments == parts[2];
    return is_plain ? typed : "-- streamcheck: " + keyword + arguments;
  }

  static std::string without_remark(const std::string& arguments) {
    static const std::regex with_remark(
        R"(((?:"[^"]*"|[^"])*?)\s*(;\s*)?(--[^]*|/\*[^]*|\s#\s[^]*|;\s*))");
    std::smatch parts;
    return std::regex_match(arguments, parts, with_remark) ? parts.str(1) : arguments;
  }

  void check_parameter(const std::string& arguments) const {
    static const std::regex range =
        pattern("\\s*\\w+\\s+(-?\\d+)\\s*(?:-+|to|:|~|\u2026|\\. \\.)\\s*(-?\\d+)\\s*");
    static const std::regex words_after_a_comma(R"([^"]*,\s*[^\s,"]+\s+[^\s,][^]*)");
    std::smatch parts;
    // `1 -3` is a choice of two numbers.
    static const std::regex two_numbers(R"(\s*\w+\s+-?\d+\s+-\d+\s*)");
    if (std::regex_match(arguments, parts, range) && !std::regex_match(arguments, two_numbers))
      refuse("this looks like a range, and is none",
             fmt::format("Write {}..{}.", parts.str(1), parts.str(2)));
    if (arguments.find("..") == std::string::npos &&
        std::regex_match(arguments, words_after_a_comma))
      refuse("some of these values are separated by commas, and others are not",
             "Put a comma between all values, and `--` before a remark.");
  }

  const std::string& file_;
  int line_ = 1;
};

}  // namespace

std::string with_plain_markers(const std::string& text, const std::string& file) {
  constexpr std::string_view byte_order_mark = "\uFEFF";
  MarkerReader reader(file);
  std::string plain;
  const std::string_view body =
      std::string_view(text).substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  for (const Token& token : tokens_of(body)) plain += reader.plain_form_of(token);
  return plain;
}

}  // namespace streamcheck::sql
