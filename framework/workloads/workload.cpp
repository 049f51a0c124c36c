#include "framework/workloads/workload.h"

#include <fmt/format.h>

#include "framework/sql/lexer.h"

namespace streamcheck {
namespace {

// By name, the statement that gave each its value.
using SessionState = std::map<std::string, std::string>;

bool is_one_of(const RecordedStatement& statement, std::initializer_list<const char*> words) {
  return std::ranges::any_of(words, [&](const char* word) { return statement.begins_with(word); });
}

// Cases run as the superuser, with our time limits, and must get every warning.
bool is_left_to_us(const std::string& name) {
  static const std::set<std::string> names{"role",
                                           "session",
                                           "authorization",
                                           "transaction",
                                           "constraints",
                                           "characteristics",
                                           "session_authorization",
                                           "client_min_messages",
                                           "client_encoding",
                                           "names"};
  return names.contains(name) || name.ends_with("_timeout") || name.starts_with("log_") ||
         name.find("transaction_") != std::string::npos;
}

void apply_setting(const RecordedStatement& statement, SessionState& state) {
  if (statement.seen.tag == "DISCARD ALL" ||
      statement.words == std::vector<std::string>{"reset", "all"})
    state.clear();
  if (!is_one_of(statement, {"set", "reset"}) || statement.words.size() < 2 ||
      statement.text.empty())
    return;
  sql::Tokens tokens = sql::tokens_of(statement.text);
  const bool has_scope = statement.words.size() > 2 &&
                         (statement.words[1] == "local" || statement.words[1] == "session");
  tokens.erase(tokens.begin(), tokens.begin() + (has_scope ? 4 : 2));
  const std::string rest = sql::text_of(tokens);
  std::string name = rest.substr(0, rest.find_first_of(" =\t\n"));
  for (char& character : name)
    character = static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
  if (name == "time") name = "timezone";
  if (name == "xml") name = "xmloption";
  if (name == "schema") name = "search_path";
  if (statement.begins_with("reset")) {
    state.erase(name);
  } else if (!is_left_to_us(name)) {
    state[name] = "SET " + rest;
  }
}

SqlTexts statements_between(const SessionState& from, const SessionState& to) {
  SqlTexts statements;
  for (const auto& [name, statement] : from) {
    if (!to.contains(name)) statements.push_back("RESET " + name);
  }
  for (const auto& [name, statement] : to) {
    if (!from.contains(name) || from.at(name) != statement) statements.push_back(statement);
  }
  return statements;
}

std::string last_word_of(const RecordedStatement& statement) {
  const sql::Tokens tokens = sql::tokens_of(statement.text);
  const auto words = sql::first_words_of(tokens.empty() ? "" : tokens.back().text);
  return words.empty() ? "" : words.front();
}

class Slicer {
 public:
  Slicer(const Recording& recording, std::size_t index)
      : recording_(recording),
        statements_(recording.statements),
        index_(index),
        own_(statements_[index]) {}

  Workload slice() {
    Workload workload{
        .origin = fmt::format("{}:{}", recording_.suite->name_of(*own_.script), own_.line),
        .server_settings = recording_.suite->settings,
        .relations = own_.relations,
        .tables = own_.tables,
        .is_read_only = !own_.writes};
    operation_ = statements_on_its_cursor();
    for (const std::size_t index : operation_) {
      workload.operation.push_back(statements_[index].text);
      add_what_is_needed_by(statements_[index]);
    }
    workload.needs_a_transaction = statements_[operation_.front()].begins_with("declare");
    // A prepared statement gets another plan after five runs, so each run needs a session of its
    // own.
    if (add_loads_and_prepared_statements()) workload.is_read_only = false;
    while (!open_.empty()) add_changers_of(open_.extract(open_.begin()).value());

    SessionState state;
    for (const std::size_t index : setup_) {
      const SessionState wanted = state_at(index);
      workload.setup += statements_between(std::exchange(state, wanted), wanted);
      workload.setup.push_back(statements_[index].text);
    }
    workload.setup += statements_between(state, {});
    workload.session = statements_between({}, state_at(operation_.front()));
    workload.next_queries = next_queries();
    return workload;
  }

 private:
  [[nodiscard]] std::size_t first_of_session(std::size_t index) const {
    while (index > 0 &&
           statements_[index - 1].seen.connection == statements_[index].seen.connection)
      --index;
    return index;
  }

  [[nodiscard]] SessionState state_at(std::size_t index) const {
    SessionState state;
    for (std::size_t earlier = first_of_session(index); earlier < index; ++earlier) {
      if (statements_[earlier].undone_at >= index) apply_setting(statements_[earlier], state);
    }
    return state;
  }

  // Without a cursor, the statement alone.
  [[nodiscard]] std::vector<std::size_t> statements_on_its_cursor() const {
    constexpr std::size_t most_fetches = 30;
    const std::string cursor = last_word_of(own_);
    const auto moves_it = [&](const RecordedStatement& statement) {
      return is_one_of(statement, {"fetch", "move"}) && !statement.seen.error &&
             last_word_of(statement) == cursor;
    };
    if (!moves_it(own_)) return {index_};
    std::vector<std::size_t> indexes{index_};
    for (std::size_t earlier = index_; earlier-- > first_of_session(index_);) {
      const RecordedStatement& statement = statements_[earlier];
      const bool declares_it = statement.begins_with("declare") && statement.words.size() > 1 &&
                               statement.words[1] == cursor;
      if (declares_it || moves_it(statement)) indexes.insert(indexes.begin(), earlier);
      if (declares_it) break;
    }
    for (std::size_t later = index_ + 1;
         later < statements_.size() && indexes.size() < most_fetches &&
         moves_it(statements_[later]);
         ++later)
      indexes.push_back(later);
    return indexes;
  }

  void add_what_is_needed_by(const RecordedStatement& statement) {
    for (const std::uint32_t object : statement.uses) {
      if (needed_.insert(object).second) open_.insert(object);
    }
  }

  void add_to_setup(std::size_t index) {
    if (setup_.insert(index).second) add_what_is_needed_by(statements_[index]);
  }

  // Gives true if it executes one.
  bool add_loads_and_prepared_statements() {
    const auto execute = std::ranges::find(own_.words, "execute");
    const sql::Tokens tokens = sql::tokens_of(own_.text);
    std::map<std::string, std::size_t> prepared;
    for (std::size_t index = first_of_session(index_); index < index_; ++index) {
      const RecordedStatement& statement = statements_[index];
      if (statement.seen.tag == "LOAD" && !statement.text.empty()) add_to_setup(index);
      if (statement.seen.tag == "PREPARE" && statement.words.size() > 1)
        prepared[statement.words[1]] = index;
    }
    if (execute == own_.words.end() && !own_.begins_with("explain")) return false;
    const std::size_t before = setup_.size();
    for (const sql::Token& token : tokens) {
      for (const std::string& word : sql::first_words_of(token.text)) {
        if (prepared.contains(word)) add_to_setup(prepared.at(word));
      }
    }
    return setup_.size() > before;
  }

  void add_changers_of(std::uint32_t object) {
    // Such as a VACUUM of the whole database, which would bring in every table.
    constexpr std::size_t most_changes = 100;
    if (!recording_.changers.contains(object)) return;
    for (const std::size_t index : recording_.changers.at(object)) {
      const RecordedStatement& statement = statements_[index];
      if (index >= index_ || statement.undone_at < index_ || statement.text.empty() ||
          is_one_of(statement,
                    {"grant", "revoke", "comment", "security", "lock", "declare", "fetch", "move",
                     "prepare", "execute", "commit", "end", "discard"}) ||
          (statement.begins_with("explain") && !statement.creates) ||
          (statement.changes.size() > most_changes && !statement.creates))
        continue;
      add_to_setup(index);
    }
  }

  [[nodiscard]] SqlTexts next_queries() const {
    constexpr std::size_t most_queries = 3;
    SqlTexts queries;
    for (std::size_t index = operation_.back() + 1;
         index < statements_.size() && queries.size() < most_queries; ++index) {
      const RecordedStatement& next = statements_[index];
      if (next.seen.connection != own_.seen.connection || !next.seen.tag.starts_with("SELECT") ||
          !next.changes.empty() || next.text.empty())
        break;
      if (!next.relations.empty() && std::ranges::includes(needed_, next.uses))
        queries.push_back(next.text);
    }
    return queries;
  }

  const Recording& recording_;
  const std::vector<RecordedStatement>& statements_;
  std::size_t index_;
  const RecordedStatement& own_;
  std::vector<std::size_t> operation_;
  ObjectIds needed_;
  ObjectIds open_;
  std::set<std::size_t> setup_;
};

}  // namespace

Workload workload_of(const Recording& recording, std::size_t index) {
  return Slicer(recording, index).slice();
}

}  // namespace streamcheck
