// What the comparisons of rows share, and when two correct runs may differ.
#pragma once

#include "framework/model/verdicts/property.h"

namespace streamcheck::properties {

// Why a property has nothing to judge.
inline constexpr const char* inconclusive_run = "a run crashed, hung or ran out of buffers";
inline constexpr const char* unfinished_run = "a run without faults did not get to its end";

// For messages: where a statement comes from, and "succeeds" or "fails with ...".
std::string place_of(const Statement& statement);

// In the words of a message.
const char* on_the_legacy_side(const Sides& sides);
const char* on_the_streamified_side(const Sides& sides);
std::string ending_of(const Result& result);

// Says how `actual` differs from `wanted`, if it does.
std::optional<std::string> rows_differ(Compare compare, Rows wanted, Rows actual);

// For wrong rows, with all of them as its value.
Violation violation_of_rows(std::string detail, std::string message, std::size_t step,
                            Compare compare, const Result& actual);

// Why look-ahead or timing may rightly have changed pages and statistics between these runs.
std::optional<Excuse> why_layout_varies(const Script& script, const Run& first, const Run& second);
// The same for which blocks the two sides visit.
std::optional<Excuse> why_work_varies(const Execution& execution);

// What a failed run gave before its error must be a prefix of the clean result, unless that result
// moves in a control.
std::optional<Violation> wrong_before_error(const Execution& execution, const Script& script,
                                            const Run& clean, const Run& failed,
                                            const std::string& when);

}  // namespace streamcheck::properties
