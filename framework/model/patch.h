// A patch as it lies in the machine code of one install.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "framework/model/cases/case.h"
#include "framework/model/shared_with_probe/code_pages.h"

namespace streamcheck {

using CodePoints = std::set<CodePoint>;

struct PatchLine {
  int number = 0;
  std::string text;
  bool is_changed = false;  // otherwise it is context
  CodePoints points;        // where its code begins, in every copy that the compiler made
};

struct PatchedFile {
  std::string path;
  std::vector<PatchLine> lines;  // in order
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
  std::string what;
  std::string remedy;
};

struct Patch {
  std::vector<std::string> modules;  // files of machine code; the server's own is ""
  std::vector<PatchedFile> files;
  std::vector<Breakage> breakages;
  Number breakages_set_aside = 0;
  // Those of the lines and breakages, and the entry of each function that has a changed line.
  std::vector<CodePoint> points;  // sorted
  std::vector<UnwatchedPart> unwatched;
  std::vector<std::string> notes;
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
