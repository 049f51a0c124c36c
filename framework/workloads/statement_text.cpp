#include "framework/workloads/statement_text.h"

#include "framework/sql/lexer.h"
#include "framework/system/files.h"
#include "framework/system/unicode.h"

namespace streamcheck {
namespace {

// A case file has room for a few of these. The tables are made larger again later.
constexpr std::size_t most_kept_copy_bytes = 100'000;

// Comments go, since one may look like a marker.
std::string without_comments(const sql::Tokens& tokens) {
  std::string text;
  for (const sql::Token& token : tokens) {
    const bool is_comment =
        token.kind == sql::TokenKind::line_comment || token.kind == sql::TokenKind::block_comment;
    text += is_comment ? " " : token.text;
  }
  return text;
}

std::string with_data(const std::string& statement, std::string data) {
  if (data.size() > most_kept_copy_bytes) data.resize(data.rfind('\n', most_kept_copy_bytes) + 1);
  data = "\n" + data;
  // Before 18, psql sends the end marker too.
  for (const char* marker : {"\n\\.\n", "\n\\.\r\n"}) {
    if (data.ends_with(marker)) data.resize(data.rfind("\\."));
  }
  return statement + ";" + data + (data.ends_with('\n') ? "" : "\n") + "\\.";
}

void take_data_from_file(std::string& text, std::optional<std::string>& data,
                         const std::string& folder) {
  const std::size_t first = text.find("'" + folder);
  const std::size_t last = text.find('\'', first + 1);
  if (first == std::string::npos || last == std::string::npos) return;
  const std::vector<std::string> before =
      sql::first_words_of(text.substr(text.find_last_of(" )\n", first - 2) + 1));
  const std::filesystem::path file = text.substr(first + 1, last - first - 1);
  if (before != std::vector<std::string>{"from"} || !is_regular_file(file)) return;
  data = read_file(file);
  text.replace(first, last + 1 - first, "stdin");
}

bool reaches_beyond_the_database(const std::vector<std::string>& words) {
  return words.size() > 1 &&
         (words[1] == "subscription" ||
          (words[0] == "alter" && (words[1] == "system" || words[1] == "database")));
}

}  // namespace

void add_standalone_text(RecordedStatement& statement,
                         const std::filesystem::path& working_folder) {
  const SeenStatement& seen = statement.seen;
  statement.words = sql::first_words_of(seen.sql);
  const std::vector<std::string>& words = statement.words;
  const std::vector<sql::Tokens> parts = sql::statements_in(sql::tokens_of(seen.sql));
  if (parts.size() != 1) {
    statement.obstacle = "psql does not send it as one simple query";
    return;
  }
  std::string text = without_comments(parts.front());
  std::optional<std::string> data = seen.copy_data;
  if (statement.begins_with("copy")) take_data_from_file(text, data, working_folder);
  if (data) text = with_data(text, *data);
  // Our clusters have some extensions from the start.
  if (words.size() > 1 && words[0] == "create" && words[1] == "extension" &&
      std::ranges::count(words, "exists") == 0) {
    const sql::Tokens tokens = sql::tokens_of(text);
    const auto name =
        std::find_if(tokens.begin() + 1, tokens.end(),
                     [](const sql::Token& token) { return token.kind == sql::TokenKind::word; }) +
        1;
    text = "CREATE EXTENSION IF NOT EXISTS" + sql::text_of({name, tokens.end()});
  }

  if (text.find(working_folder) != std::string::npos) {
    statement.obstacle = "it uses a file of the test's";
  } else if (valid_utf8(text) != text || text.find('\0') != std::string::npos) {
    statement.obstacle = "it is not UTF-8 text";
  } else if (reaches_beyond_the_database(words)) {
    statement.obstacle = "it changes more than its own database";
  } else {
    statement.text = std::move(text);
  }
}

}  // namespace streamcheck
