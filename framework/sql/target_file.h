// The syntax of a target written in SQL, as docs/sql-targets.md gives it.
#pragma once

#include <set>

#include "framework/model/cases/parameter.h"

namespace streamcheck::sql {

struct Source {
  std::string text;    // with its variables still in it
  std::string origin;  // FILE:LINE
};

struct Part {
  std::string origin;  // of its marker; empty if the file has no such part
  std::string name;    // of an event or an actor
  std::set<std::string> options;
  std::vector<Source> statements;
};

struct TargetFile {
  std::string text;  // without a byte order mark or carriage returns
  std::vector<std::string> relations;
  Parameters parameters;
  Settings settings;
  std::string recorded_from;  // FILE:LINE of the test that has the operation, if one has
  Part setup;
  Part operation;
  Part observe;
  Part expect;
  std::vector<Part> events;
  std::vector<Part> actors;
};

// Such a statement outlasts the transaction, even one that a fault has ended.
bool changes_the_session(const Source& source);

// Throws CannotTest, naming `file` and the line.
TargetFile parse_target_file(std::string text, const std::string& file);

}  // namespace streamcheck::sql
