#include "framework/sql/target_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <regex>
#include <utility>

#include "faults/plan.h"
#include "framework/model/errors.h"
#include "framework/model/names.h"
#include "framework/schema/actors.h"
#include "framework/server/given_settings.h"
#include "framework/sql/lexer.h"
#include "framework/system/unicode.h"

namespace streamcheck::sql {
namespace {

using Words = std::vector<std::string>;

constexpr std::size_t max_marker_bytes = 1000;
constexpr std::size_t max_name_bytes = 63;
constexpr std::size_t max_relation_bytes = 135;
constexpr std::size_t max_statements = 400;
constexpr Number max_value = 1'000'000'000;

// Split at commas and blanks, except inside double quotes.
Words words_of(const std::string& text) {
  static const std::regex word(R"((?:"[^"]*"|[^\s,])+)");
  return {std::sregex_token_iterator(text.begin(), text.end(), word), {}};
}

bool is_name(const std::string& word) {
  static const std::regex name("[A-Za-z_][A-Za-z0-9_]*");
  return word.size() <= max_name_bytes && std::regex_match(word, name);
}

std::optional<Number> number_in(std::string_view word) {
  Number number = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  const bool fits =
      error == std::errc{} && end == word.end() && number >= -max_value && number <= max_value;
  return fits ? std::optional(number) : std::nullopt;
}

// What follows "-- streamcheck:", if the comment starts with that.
std::optional<std::string> after_marker(std::string_view comment) {
  static const std::regex marker(R"(--\s*streamcheck\s*:)", std::regex::icase);
  const std::string start(comment.substr(0, max_marker_bytes));
  std::smatch found;
  if (!std::regex_search(start, found, marker, std::regex_constants::match_continuous)) return {};
  return found.suffix();
}

class Parser {
 public:
  Parser(std::string text, std::string file) : file_(std::move(file)) {
    if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
    for (const char character : text) {
      if (character == '\n' && parsed_.text.ends_with('\r')) parsed_.text.pop_back();
      parsed_.text += character;
    }
  }

  TargetFile parse() {
    require_utf8();
    if (parsed_.text.find('\n') == std::string::npos &&
        parsed_.text.find('\r') != std::string::npos)
      refuse("its lines end in a carriage return alone", "Save the file with LF or CRLF.");
    for (const Token& token : tokens_of(parsed_.text)) {
      line_ = token.line;
      if (token.kind == TokenKind::unclosed)
        refuse("this quote or comment is never closed",
               "Close it, or get the file again if it was cut short.");
      if (token.text == "\\")
        refuse("psql's backslash commands cannot be used", "Write it in SQL.");
      if (token.kind != TokenKind::line_comment || !take_marker(token.text))
        pending_.push_back(token);
    }
    close_part();
    if (parsed_.operation.statements.empty())
      refuse("the file ends without an operation",
             "Put `-- streamcheck: operation` before the statements to test.");
    if (parsed_.relations.empty())
      refuse(
          "the file ends without naming its relations",
          "Add `-- streamcheck: relations NAME`, with the one that the operation streams first.");
    return std::move(parsed_);
  }

 private:
  [[nodiscard]] std::string origin() const { return fmt::format("{}:{}", file_, line_); }

  [[noreturn]] void refuse(const std::string& problem, const std::string& remedy) const {
    throw CannotTest(origin() + ": " + problem, remedy);
  }

  void require_utf8() {
    const std::string& text = parsed_.text;
    const std::string valid = valid_utf8(text);
    const auto fault =
        std::min(std::ranges::mismatch(text, valid).in1, std::ranges::find(text, '\0'));
    if (fault == text.end() && valid == text) return;
    line_ = 1 + static_cast<int>(std::count(text.begin(), fault, '\n'));
    refuse("this is not UTF-8 text", "Save the file as UTF-8.");
  }

  bool take_marker(std::string_view comment) {
    const std::optional<std::string> rest = after_marker(comment);
    if (!rest) return false;
    if (comment.size() > max_marker_bytes)
      refuse("this marker is too long", fmt::format("Keep it to {} bytes.", max_marker_bytes));

    Words words = words_of(*rest);
    const std::string keyword = words.empty() ? "" : words.front();
    if (!words.empty()) words.erase(words.begin());
    if (keyword == "relations") {
      add_relations(words);
    } else if (keyword == "parameter") {
      add_parameter(words);
    } else if (keyword == "setting") {
      add_setting(rest->substr(rest->find(keyword) + keyword.size()));
    } else if (keyword == "recorded") {
      if (words.empty()) refuse("`recorded` names no test", "Write `recorded FILE:LINE`.");
      parsed_.recorded_from = fmt::format("{}", fmt::join(words, " "));
    } else {
      close_part();
      open_part(keyword, words);
    }
    return true;
  }

  void add_relations(const Words& names) {
    for (const std::string& name : names) {
      if (std::ranges::count(parsed_.relations, name) > 0)
        refuse(fmt::format("`{}` is named twice", name), "Remove one.");
      if (name.size() > max_relation_bytes || parsed_.relations.size() == faults::max_relations) {
        refuse("too many relations, or too long a name",
               fmt::format("Name at most {}, of at most {} bytes each.", faults::max_relations,
                           max_relation_bytes));
      }
      parsed_.relations.push_back(name);
    }
  }

  void add_setting(const std::string& text) {
    try {
      add_given_setting(text, parsed_.settings);
    } catch (const CannotTest& error) {
      refuse(error.problem.cause, error.problem.remedy);
    }
  }

  void add_parameter(const Words& words) {
    if (words.size() < 2 || !is_name(words.front())) {
      refuse("a parameter needs a name and its values",
             "Write `parameter rows 1..5000` or `parameter kind logged, unlogged`.");
    }
    const std::string& name = words.front();
    if (find_named(parsed_.parameters, name) != nullptr)
      refuse(fmt::format("`{}` is declared twice", name), "Remove one.");
    const Words values(words.begin() + 1, words.end());
    const std::string joined = fmt::format("{}", fmt::join(values, ""));
    const std::size_t dots = joined.find("..");
    if (dots == std::string::npos)
      return parsed_.parameters.push_back(choice(name, values).always());

    const auto min = number_in(std::string_view(joined).substr(0, dots));
    const auto max = number_in(std::string_view(joined).substr(dots + 2));
    if (!min || !max || *min > *max) {
      refuse(fmt::format("`{}` is not a range", joined),
             fmt::format("Write LOW..HIGH, in whole numbers of at most {}.", max_value));
    }
    parsed_.parameters.push_back(skewed(name, *min, *max).always());
  }

  Part& new_named_part(const std::string& keyword, Words& words) {
    if (words.empty() || !is_name(words.front())) {
      refuse(fmt::format("an {} needs a name", keyword), fmt::format("Write `{} grow`.", keyword));
    }
    const std::string name = words.front();
    const bool is_actor = keyword == "actor";
    if (find_named(parsed_.events, name) != nullptr || name == "cancel" || name == "evict")
      refuse(fmt::format("there is already an event `{}`", name), "Choose another name.");
    if (find_named(parsed_.actors, name) != nullptr || (is_actor && is_common_actor(name)))
      refuse(fmt::format("there is already an actor `{}`", name), "Choose another name.");
    words.erase(words.begin());
    return (is_actor ? parsed_.actors : parsed_.events).emplace_back(Part{.name = name});
  }

  void open_part(const std::string& keyword, Words options) {
    const std::map<std::string, std::pair<Part*, Words>> parts{
        {"setup", {&parsed_.setup, {}}},
        {"operation",
         {&parsed_.operation, {"read-only", "compare-pages", "unordered", "not-in-baseline"}}},
        {"observe", {&parsed_.observe, {"unordered"}}},
        {"expect", {&parsed_.expect, {}}},
        {"event", {nullptr, {"races"}}},
        {"actor", {nullptr, {"read-only", "unordered", "races"}}}};
    if (!parts.contains(keyword)) {
      refuse(fmt::format("unknown marker `{}`", keyword),
             "Use one of: relations, parameter, setting, recorded, setup, operation, observe, "
             "expect, event, actor.");
    }
    const auto& [part, allowed] = parts.at(keyword);
    open_ = part != nullptr ? part : &new_named_part(keyword, options);
    if (!open_->origin.empty())
      refuse(fmt::format("`{}` has already begun at {}", keyword, open_->origin),
             "Put its statements together.");
    open_->origin = origin();
    for (const std::string& option : options) {
      if (std::ranges::count(allowed, option) == 0) {
        refuse(fmt::format("`{}` has no option `{}`", keyword, option),
               allowed.empty() ? "Remove it."
                               : fmt::format("Use any of: {}.", fmt::join(allowed, ", ")));
      }
      open_->options.insert(option);
    }
    if (open_->options.contains("read-only") && open_->options.contains("compare-pages"))
      refuse("a read-only operation writes no pages to compare", "Remove one of the two.");
  }

  void close_part() {
    const int resumed_at = line_;
    for (const Tokens& statement : statements_in(std::exchange(pending_, {}))) {
      line_ = statement.front().line;
      if (open_ == nullptr)
        refuse("this statement is in no part", "Put `-- streamcheck: setup` before it.");
      if (open_->statements.size() == max_statements)
        refuse("too many statements", fmt::format("Keep each part to {}.", max_statements));
      open_->statements.push_back({text_of(statement), origin()});
    }
    line_ = resumed_at;
    if (open_ != nullptr && open_->statements.empty())
      throw CannotTest(open_->origin + ": no statement follows this marker",
                       "Add one, or remove the marker.");
  }

  std::string file_;
  TargetFile parsed_;
  Tokens pending_;
  Part* open_ = nullptr;
  int line_ = 1;
};

}  // namespace

bool changes_the_session(const Source& source) {
  static const std::regex form(R"((prepare|commit|end|set(?!\s+local))\b)", std::regex::icase);
  constexpr std::size_t first_words_bytes = 40;
  return std::regex_search(source.text.substr(0, first_words_bytes), form,
                           std::regex_constants::match_continuous);
}

TargetFile parse_target_file(std::string text, const std::string& file) {
  return Parser(std::move(text), file).parse();
}

}  // namespace streamcheck::sql
