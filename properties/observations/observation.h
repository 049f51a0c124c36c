// What a run shows, as a list of named values. Seeing one more thing is one more entry of that
// list, and every target then has it.
#pragma once

#include "framework/model/outcomes/outcome.h"

namespace streamcheck::properties {

// How the streamified side's parts must stand to legacy's.
enum class Agreement { equal, equal_where_both_have_it, subset, at_most, at_most_one_more };

// The controls whose changes are harmless to an observation.
enum class Steadiness {
  of_a_result,   // nothing but a second run
  of_an_effect,  // also another cache state
  of_work,       // also more look-ahead
  of_a_leak,  // what a backend sets up once is none, so a second run of the streamified side counts
};

struct Observation {
  std::string label;  // for the signature
  std::string what;   // for the message
  // The rows of a result, or else parts of the form "KEY<tab>VALUE". A value's words, or a row's
  // columns, are told apart when only some of them move in a control.
  Rows parts;
  Agreement agreement = Agreement::equal;
  Steadiness steadiness = Steadiness::of_an_effect;
  std::size_t step = 0;
  bool has_rows = false;
  bool has_texts = false;  // whose keys mean nothing to a reader
  std::string ending;      // of a statement: "succeeds" or "fails with ..."
};
using Observations = std::vector<Observation>;

// Which observations are wanted. Some are left out where look-ahead may rightly change them.
struct Scope {
  bool has_layout = true;  // pages and statistics
  bool has_work = true;    // which blocks are visited, and what is done to them
  bool is_legacy = false;
};

using Observer = Observations (*)(const Execution&, const Run&, const Scope&);

// Rows, errors, command tags, pages and WAL.
Observations results_in(const Execution& execution, const Run& run, const Scope& scope);
// Blocks that are visited or read.
Observations reads_in(const Execution& execution, const Run& run, const Scope& scope);
// The one side effect that needs a second session.
Observations conflict_checks_in(const Execution& execution, const Run& run, const Scope& scope);
// All else.
Observations side_effects_in(const Execution& execution, const Run& run, const Scope& scope);

}  // namespace streamcheck::properties
