#include "framework/workloads/recording.h"

namespace streamcheck {

void Recording::add(RecordedStatement statement) {
  const std::size_t index = statements.size();
  const auto undo = [&](std::vector<std::size_t>::iterator first) {
    for (auto each = first; each != transaction_.end(); ++each) statements[*each].undone_at = index;
    transaction_.erase(first, transaction_.end());
  };
  const SeenStatement& seen = statement.seen;
  if (!transaction_.empty() && statements[transaction_.back()].seen.connection != seen.connection)
    undo(transaction_.begin());

  if (seen.tag == "ROLLBACK" && std::ranges::count(statement.words, "to") > 0) {
    const auto is_its_savepoint = [&](std::size_t earlier) {
      return statements[earlier].begins_with("savepoint") &&
             statements[earlier].words.back() == statement.words.back();
    };
    undo(std::find_if(transaction_.rbegin(), transaction_.rend(), is_its_savepoint).base());
  } else if (seen.tag == "ROLLBACK" || (seen.error && !seen.leaves_a_transaction_open)) {
    undo(transaction_.begin());
  } else if (!seen.leaves_a_transaction_open) {
    for (const std::size_t earlier : std::exchange(transaction_, {})) {
      const std::vector<std::string>& words = statements[earlier].words;
      if (words.size() > 1 && words[0] == "set" && words[1] == "local")
        statements[earlier].undone_at = index;
    }
  }
  if (seen.leaves_a_transaction_open) transaction_.push_back(index);
  if (seen.error || seen.is_lost) statement.undone_at = index;
  for (const std::uint32_t object : statement.changes) changers[object].push_back(index);
  statements.push_back(std::move(statement));
}

void Recording::mark_suspects(const Recording& of_baseline) {
  if (statements.empty()) return;
  const TestScript* script = statements.back().script;
  auto other = std::ranges::find(of_baseline.statements, script, &RecordedStatement::script);
  RecordedStatement* last_at_the_patch = nullptr;
  for (auto own = std::ranges::find(statements, script, &RecordedStatement::script);
       own != statements.end() && other != of_baseline.statements.end(); ++own, ++other) {
    if (!own->points.empty()) last_at_the_patch = &*own;
    // What the baseline refuses is new, and not wrong.
    const bool is_new = other->seen.error && other->seen.error->sqlstate.starts_with("42");
    if (last_at_the_patch != nullptr && !is_new && own->text == other->text &&
        own->seen.digest != other->seen.digest)
      last_at_the_patch->is_suspect = true;
  }
}

}  // namespace streamcheck
