#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "framework/model/build_name.h"
#include "framework/model/cases/case.h"
#include "framework/model/code_location.h"
#include "framework/model/outcomes/timeline.h"
#include "framework/model/patch.h"
#include "framework/model/release.h"
#include "framework/model/shared_with_probe/trace_record.h"

namespace streamcheck {

// A property that did not hold.
struct Failure {
  std::string property;
  std::string signature;  // SUBJECT/PROPERTY/DETAIL
  std::string message;
  std::size_t step = 0;  // of the script, where the property can tell; not saved

  std::optional<TraceRecord> breach;   // of the stream contract, if it is one; not saved
  std::set<std::string> wrong_values;  // not saved
  bool shared = false;                 // the baseline has it too
  bool fixed = false;                  // only the baseline has it
  bool is_of_rows = false;             // not saved
  // Of a known bug: timing or a correct patch may make it show in this case on one build alone.
  bool follows_look_ahead = false;
  bool is_a_difference = false;  // not saved
  bool shows_alone = false;      // only against the build's own reference reader; not saved
  bool is_unstable = false;      // it did not come again
  struct Tries {
    int tried = 0;
    int failed = 0;
  } tries;  // of the case in which it was found; not saved

  [[nodiscard]] bool is_all_in(const Failure* other) const {
    return other != nullptr && std::ranges::includes(other->wrong_values, wrong_values);
  }
};

struct KnownBug {
  std::string cause;
  std::vector<std::string> signatures;
  Release since;
  std::vector<Release> fixed_in;  // one per branch; later majors than all of these have the fix
  bool open_elsewhere = false;    // unless this is set
  bool needs_baseline = false;    // a difference between releases, which no single build shows
  bool needs_assertions = false;
  std::string when;  // a trigger, whose failures get the first signature

  [[nodiscard]] bool affects(Release release) const;
  // One of its own may have * for the subject.
  [[nodiscard]] bool has_signature(const std::string& signature) const;
  bool operator==(const KnownBug&) const = default;
};

// What a case was found with, besides its mutant.
struct CaseNeeds {
  BuildName server;
  std::optional<BuildName> baseline;
  bool assertions = false;
  std::vector<std::string> extensions;
  Settings settings;  // of --set
};

// What a case file holds.
struct SavedCase {
  Case tested;
  std::optional<Failure> failure;
  std::optional<KnownBug> known;
  std::filesystem::path file;
  std::optional<CaseNeeds> needs;
};

// Where in the server a failure happened.
struct Whereabouts {
  Frames backtrace;  // of a crash or a hang
  struct Place {
    std::string what;  // is completed by "in FUNCTION() at FILE:LINE"
    Frame frame;
  };
  std::vector<Place> places;
  CodePoints points_run;                // of the patch; not saved
  bool follows_random_numbers = false;  // not saved
};

// A case in SQL and plain words.
struct Recipe {
  std::string text;
  bool needs_our_code = false;
  std::vector<std::string> definitions;  // of the functions that it calls, indented
};

struct Finding {
  std::string target;
  Failure failure;
  Case smallest;
  std::string description;  // of the smallest case
  std::filesystem::path file;
  std::optional<KnownBug> known;
  Number count = 1;
  int replays = 0;
  int replays_failed = 0;
  Timeline timeline;         // an excerpt, in campaigns
  std::string statement;     // that caused it, under `exec`
  std::string unsaved_case;  // the text of its file, if that could not be written

  std::set<std::string> signatures_shown;  // by its smallest case
  std::set<std::string> echoes;            // those of them that are further differences
  Whereabouts where;
  Recipe recipe;                  // of the smallest case
  bool is_partly_shrunk = false;  // for want of time
  std::vector<Failure> also;      // of the same bug, once findings are grouped
};

// A shared, fixed, unstable or known failure is kept apart from the same one that is not. Gives
// null if there is none.
Finding* with_same_signature(std::vector<Finding>& findings, const Finding& finding);

}  // namespace streamcheck
