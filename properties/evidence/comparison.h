// How two runs are compared.
#pragma once

#include "framework/model/verdicts/property.h"

namespace streamcheck::properties {

struct NamedRun {
  const Run& run;
  std::string name;  // completes "... gives 3 rows"
};

// Why a property has nothing to judge.
inline constexpr const char* inconclusive_run = "a run crashed, hung or ran out of buffers";
inline constexpr const char* unfinished_run = "a run without faults did not get to its end";
inline constexpr const char* different_majors = "the two major versions lay out pages differently";
inline constexpr const char* disturbed_by_an_event = "an event changed what is read and cached";
inline constexpr const char* disturbed_by_flushes =
    "cache flushes make a path read a metapage again";

// For messages: where a statement comes from, and "succeeds" or "fails with ...".
std::string place_of(const Statement& statement);
std::string ending_of(const Result& result);

// Says how `actual` differs from `wanted`, if it does.
std::optional<std::string> rows_differ(Compare compare, Rows wanted, Rows actual);

// For wrong rows, with all of them as its value.
Violation violation_of_rows(std::string detail, std::string message, std::size_t step,
                            Compare compare, const Result& actual);

// Could look-ahead or timing rightly have changed pages and statistics between these runs?
bool physically_comparable(const Script& script, const Run& first, const Run& second);

// Steps, observations and, if `physical`, statistics, pages and WAL.
std::optional<Violation> first_difference(const Script& script, const NamedRun& wanted,
                                          const NamedRun& actual, bool physical);

// The same for a run whose faults must have left no mark.
Verdict same_as_clean_run(const Script& script, const Run& clean, const NamedRun& faulted);

// What a failed run gave before its error must be a prefix of the clean result.
std::optional<Violation> wrong_before_error(const Script& script, const Run& clean,
                                            const Run& failed, const std::string& when);

}  // namespace streamcheck::properties
