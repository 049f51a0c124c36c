// What the server received while psql ran a suite, and what each statement did.
#pragma once

#include <limits>

#include "framework/model/patch.h"
#include "framework/workloads/protocol_relay.h"
#include "framework/workloads/test_suite.h"

namespace streamcheck {

using ObjectIds = std::set<std::uint32_t>;

struct RecordedStatement {
  SeenStatement seen;
  std::string text;                // as a SQL target can hold it, with its data
  std::string obstacle;            // why there is no such text
  std::vector<std::string> words;  // its first, in lower case
  const TestScript* script = nullptr;
  int line = 0;

  ObjectIds uses;     // the user's objects, the changed ones too
  ObjectIds changes;  // or may have, by its locks
  bool creates = false;
  bool writes = false;
  std::vector<std::string> relations;  // that it opens and does not create; the streamed ones first
  std::vector<std::string> tables;     // that those are or belong to
  std::set<int> callbacks;             // of its streams
  bool streams_a_users_relation = false;
  CodePoints points;  // of the patch, if it ran a changed line
  // The baseline answers differently, to it or to a statement before the next that ran one.
  bool is_suspect = false;

  // The statement that rolls it back.
  std::size_t undone_at = std::numeric_limits<std::size_t>::max();

  [[nodiscard]] bool begins_with(std::string_view word) const {
    return !words.empty() && words.front() == word;
  }
};

class Recording {
 public:
  explicit Recording(const TestSuite& of_suite) : suite(&of_suite) {}

  const TestSuite* suite;
  std::vector<RecordedStatement> statements;
  std::map<std::uint32_t, std::vector<std::size_t>> changers;  // of each object

  // Notes what it changes or rolls back.
  void add(RecordedStatement statement);
  // Of the script that both have run last.
  void mark_suspects(const Recording& of_baseline);

 private:
  std::vector<std::size_t> transaction_;  // the statements of the one that is open
};

}  // namespace streamcheck
