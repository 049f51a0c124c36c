// A case, spelled out as SQL by its target. The engine runs scripts and knows no target.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "framework/model/cases/case.h"
#include "framework/model/verdicts/excuse.h"

namespace streamcheck {

struct Run;

// Each row is its columns joined by '|'.
using Rows = std::vector<std::string>;

// Each has the number of its actor.
enum class Session { under_test, first_actor, second_actor, second };

enum class Compare {
  exact,
  unordered,
  physical,  // statistics and layout: exact, unless an event raced or the major versions differ
  ignored,
};

struct Statement {
  std::string sql;
  std::string label = "statement";  // goes into signatures, so it holds no values
  Session session = Session::under_test;
  Compare compare = Compare::exact;

  // What must come back, whatever the other side says.
  std::optional<Rows> expected;
  std::string predicted_by;  // a query that is run before the steps and gives the same rows
  std::string origin;        // FILE:LINE, if a user wrote it
};
using Statements = std::vector<Statement>;

// What the steps do to the fixture.
enum class Effect {
  none,
  changes,    // it is rebuilt for every run
  writes,     // the same, and pages and WAL are compared
  maintains,  // the same, and a retry goes on from where the failure left it
};

enum class Role {
  reads,
  copies,  // the operation's own steps, if those only read
  tidies,  // changes what is cached or dirty, and no content
  writes,
};

struct ActorScript {
  std::string name;
  Role role = Role::reads;
  bool races = false;    // pages and statistics may rightly depend on where it runs
  Statements steps;      // none if it can do nothing in this case
  std::string relation;  // the only one that it touches, if that is known
};

using RowsByStep = std::map<std::size_t, Rows>;

// What the steps give on a server that has a known bug.
struct RowsOfABug {
  std::string signature;  // by which the corpus lists it
  // For the steps that go wrong in this run, as this actor took them.
  std::function<RowsByStep(const Run&, int actor)> wrong_rows;
};

struct Shortfall {
  std::string label;
  std::string message;
};

// What the path owes besides its result. Where both sides share its code, nothing else can tell.
struct DueEffects {
  enum class Ring { unknown, never, always, as_vacuum };

  bool interrupt_checks = false;  // between any two blocks of its stream
  bool interrupt_checks_while_skipping = false;
  bool delay_points = false;
  bool predicate_locks = false;     // in a serializable transaction
  std::optional<bool> maintenance;  // the flag, which any stream of VACUUM or ANALYZE owes anyway
  Ring ring = Ring::unknown;
};

struct Script {
  Statements setup;
  Statements steps;  // the only part that is monitored and faulted
  Statements observations;
  Statements observations_after_error;
  Effect effect = Effect::none;
  std::vector<ActorScript> actors;
  DueEffects due;
  int examined_relation = 0;  // whose reads, pauses and rings are compared

  // The part of the expectation that no statement's rows can express.
  std::function<std::optional<Shortfall>(const Run&)> expectation;
  std::vector<RowsOfABug> rows_of_bugs;
  // Describes the fixture as the steps find it. The expectation has its rows in Run::survey.
  std::string survey_query;

  // Gives the blocks of the first relation that the path must have visited, growth included.
  std::string must_visit_query;

  // Which of the target's states the case reached: a query before the steps, a function after.
  std::string states_query;
  std::function<Rows(const Run&)> states_of;

  // Why a part of the usual expectation is left out of this case, if one is.
  std::string unchecked;
  // Why the two sides may rightly visit other blocks, or leave other pages, if they may.
  std::optional<Excuse> work_varies;
  std::optional<Excuse> layout_varies;

  // They read no relation, so no event or earlier run changes them.
  bool has_fixed_predictions = false;
  bool crashes_before_observing = false;
  bool keeps_dirty_pages = false;  // of the set-up, which the disk then lacks when the steps begin
  bool may_fail = false;           // an error is a result like any other, if both sides agree on it
  // From somebody's test, on tables that it was not written for. So its observations may fail too,
  // and with elog(ERROR).
  bool is_recorded = false;
  // One that the steps call if the build has it. A baseline without it is no legacy side.
  std::string optional_function;
  bool consumer_holds_pins = false;
  bool needs_sole_connection = false;
  // Reads stay in flight until the backend waits, so that its streams meet each other's.
  bool holds_reads = false;
  // The steps use something that a second copy of them would disturb.
  bool is_unique_in_the_cluster = false;
  // Where the path rightly does less with a page that another backend has pinned.
  std::vector<std::string> skips_pinned_pages_of;
};

// From where the failure has left the fixture and its buffers. Otherwise it begins afresh.
inline bool retry_goes_on(const Script& script) {
  return script.effect == Effect::none || script.effect == Effect::maintains;
}

// The newest is asked first.
inline void add_expectation(Script& script,
                            std::function<std::optional<Shortfall>(const Run&)> added) {
  script.expectation = [added = std::move(added), earlier = script.expectation](const Run& run) {
    const std::optional<Shortfall> shortfall = added(run);
    return shortfall || !earlier ? shortfall : earlier(run);
  };
}

// A query for what is wrong. It must give no row.
inline Statement check(std::string label, std::string sql) {
  return {std::move(sql), std::move(label), Session::under_test, Compare::ignored, Rows{}};
}

inline Statement expect(std::string label, std::string sql, Rows rows,
                        Compare compare = Compare::exact) {
  return {std::move(sql), std::move(label), Session::under_test, compare, std::move(rows)};
}

inline Statement predict(std::string label, std::string sql, std::string predicted_by) {
  return {std::move(sql),         std::move(label), Session::under_test, Compare::physical, {},
          std::move(predicted_by)};
}

inline Statement observe(std::string label, std::string sql, Compare compare = Compare::physical) {
  return {std::move(sql), std::move(label), Session::under_test, compare};
}

}  // namespace streamcheck
