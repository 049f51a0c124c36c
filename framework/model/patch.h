// A patch as it lies in the machine code of one install.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "framework/model/cases/case.h"
#include "framework/model/shared_with_probe/code_pages.h"

namespace streamcheck {

using CodePoints = std::set<CodePoint>;

struct PatchLine {
  int number = 0;  // after the patch. A removed line has that of the line that follows it
  std::string text;
  bool is_changed = false;  // otherwise it is context
  CodePoints points;        // it has run if any of these has
  bool is_removed = false;
  bool is_unplaced = false;    // it changes code, and the build does not show where
  bool cannot_happen = false;  // it raises an internal error, such as with elog(ERROR)
  std::string function;        // that it is in, or else what it declares
};

struct PatchedFunction {
  std::string path;
  std::string name;
  CodePoints entries;  // of each compiled function that has a copy of it
};

struct PatchedFile {
  std::string path;
  std::vector<PatchLine> lines;  // in order
  std::string source;            // where the build found it
};

// One slip on a changed line: other bytes in place of one instruction.
struct Breakage {
  std::string path;
  int line = 0;
  std::string text;  // of the line
  std::string change;
  std::string function;  // that has this copy of the line
  CodePoint point = 0;
  std::string bytes;
  // Where a branch can no longer go, or else `point`. A case must run both to show the breakage.
  CodePoint lost_way = 0;
  int lost_line = 0;  // of that, if it is a branch's and in this file
  // Where a branch must now go, or else `point`.
  CodePoint kept_way = 0;
};

// A part of the patch that cannot be watched in this install.
struct UnwatchedPart {
  std::string key;  // of its gap
  std::string what;
  std::string remedy;
};

struct Patch {
  std::vector<std::string> modules;  // files of machine code; the server's own is ""
  std::vector<PatchedFile> files;
  std::vector<PatchedFile> other_files;  // that have no code of the server's, such as tests
  std::vector<Breakage> breakages;
  Number breakages_set_aside = 0;
  std::vector<PatchedFunction> functions;
  std::vector<CodePoint> points;  // all that are watched, sorted
  CodePoints points_of_lines;
  // Outside the changed functions: in their callers, and at the entries of their files' others.
  CodePoints points_around;
  std::map<CodePoint, std::vector<CodePoint>> predecessors;  // in the flow of control
  std::vector<UnwatchedPart> unwatched;
  bool may_be_anywhere = false;  // one of those lies in no known function
  std::vector<std::string> notes;
  std::string extension;           // "NAME at commit ID", if it has a repository of its own
  std::vector<std::string> diffs;  // the files that it was read from

  [[nodiscard]] bool has_code() const { return !points.empty() || !unwatched.empty(); }
  [[nodiscard]] bool has_a_line_among(const CodePoints& run) const {
    return std::ranges::any_of(run,
                               [&](CodePoint point) { return points_of_lines.contains(point); });
  }
};

struct PointsRun {
  CodePoints at_all;
  CodePoints after_a_fault;

  PointsRun& operator+=(const PointsRun& more) {
    at_all.insert(more.at_all.begin(), more.at_all.end());
    after_a_fault.insert(more.after_a_fault.begin(), more.after_a_fault.end());
    return *this;
  }
};

// What has come of one breakage so far.
struct BreakageResult {
  Number runs = 0;              // cases and plans in which the broken instruction ran
  std::string noticed_by;       // a signature
  bool diverts_a_case = false;  // one of the search's cases went the way that it cuts off
};

}  // namespace streamcheck
