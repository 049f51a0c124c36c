#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "framework/model/cases/script.h"
#include "framework/model/cases/segments.h"
#include "framework/model/code_location.h"
#include "framework/model/outcomes/sql_error.h"
#include "framework/model/patch.h"
#include "framework/model/shared_with_probe/control.h"

namespace streamcheck {

// One stream's records, in order.
using StreamTrace = std::vector<TraceRecord>;

struct Result {
  Rows rows;  // with an error, those that came before it
  std::optional<SqlError> error;
  bool is_digest = false;  // one row stands for all, which may come in any order
  std::string tags;        // of its commands, but for those that only count its rows
  Rows notices;            // with their severity
};

// The server crashed or stopped answering.
struct CrashOrHang {
  bool needs_repeat = false;  // a hang or a SIGKILL, which a machine under load also causes
  std::string title;          // stable: no process ids, addresses or line numbers
  std::string detail;
  bool beyond_a_limit = false;  // of time or size, while it was still at work
  std::vector<CodeLocation> stack;
};

struct RelationState {
  std::uint32_t file_number = 0;
  std::uint32_t blocks_before = 0;
  std::uint32_t blocks_after = 0;
  std::uint32_t newly_cached = 0;
  bool temporary = false;
};

// What a further actor did in a scheduled run.
struct ActorRun {
  bool has_begun = false;
  std::vector<Result> steps;  // up to the one that failed
  std::optional<SqlError> error;
  std::vector<Result> alone;    // of a user's reader, which is run by itself first
  bool was_ended = false;       // by the schedule
  bool gave_way = false;        // it waited, and the turn passed on
  bool was_locked_out = false;  // that wait was for a heavyweight lock
};

using Callers = std::map<std::size_t, CodeLocation>;

// A fault that has struck a call other than a read.
struct FailedCall {
  std::size_t fault;  // index into the case's faults
  faults::Kind kind;
  const char* sqlstate;
  faults::StruckCall struck;
};

// One side's way through a script, once.
struct Run {
  std::vector<Result> steps;      // up to the one that failed
  std::optional<SqlError> error;  // that ended the steps early
  std::map<std::size_t, Result> predictions;
  std::vector<Result> observations;
  std::optional<CrashOrHang> crash_or_hang;
  std::vector<std::string> warnings;

  std::vector<TraceRecord> trace;
  std::shared_ptr<const Callers> callers;  // by TraceRecord::caller
  std::vector<faults::Read> reads;
  std::vector<faults::CallsAtPlace> calls;  // of a search's run without faults
  std::vector<FailedCall> failed_calls;
  // These five are of a run without faults.
  std::vector<Sighting> sightings;
  Rows log;            // of its backend
  Rows aftermath;      // "KIND<tab>WHAT<tab>VALUE"
  Rows dirtied_pages;  // this and the next where the script does not have all pages compared
  Rows logged_blocks;

  std::vector<RelationState> relations;
  Pool shared_pool{};
  Pool local_pool{};
  int pins_left = 0;
  CountedEffects effects{};

  double longest_step_seconds = 0;

  bool raced = false;              // an event happened whose result look-ahead may rightly change
  bool had_cache_flushes = false;  // where they fell depends on what its backend had cached
  bool event_failed = false;       // for want of a buffer, or through a writing actor

  // A page was damaged under a setting that lets the server go on, with other rows or none.
  bool went_on_after_damage = false;

  std::vector<ActorRun> actors;  // none unless the run follows the case's schedule
  bool had_a_writer = false;
  bool was_cancelled = false;  // by the schedule
  bool has_recovered = false;  // from a crash or a PANIC that a fault has rightly caused
  // A fault has ended the session or the server, and a temporary or unlogged relation with it.
  bool lost_its_fixture = false;
  // An actor slept on a read that was done, until we collected the completion.
  bool waited_for_a_finished_read = false;
  // Another backend's pins may have kept the path from doing all its work, so the observations are
  // those that must hold even after an error.
  bool may_be_half_done = false;

  // "WHICH<tab>HASH", or in place of the hash all words of the page.
  Rows pages_before;
  Rows pages_after;
  Rows wal_blocks;
  bool pages_unreadable = false;  // then one of those three has the error in place of its rows
  Rows survey;                    // empty in a retry that goes on from a half-done change
  Rows must_visit;
  Rows states;

  PointsRun points_run;  // of the patch
  // For each changed line that ran, how many of `reads` had been made when it first did.
  std::set<std::size_t> reads_before_changed_lines;
};

// Where the time went: "restarts", "fixtures", "steps" and "checks".
using PhaseSeconds = std::map<std::string, double>;

struct Outcome {
  Run clean;
  std::optional<Run> faulted;  // with the case's faults and its schedule
  // If that failed, its connection tries again until it succeeds or meets no fault.
  std::vector<Run> further_failures;
  std::optional<Run> retry;  // the last try
};

enum class LegacyBy { reference, server, baseline };
enum class StreamifiedBy { server, bundled };
inline const char* name_of(LegacyBy side) {
  return std::array{"reference", "server", "baseline"}.at(static_cast<int>(side));
}

inline const char* name_of(StreamifiedBy side) {
  return std::array{"server", "bundled"}.at(static_cast<int>(side));
}

struct Sides {
  LegacyBy legacy_by = LegacyBy::reference;
  StreamifiedBy streamified_by = StreamifiedBy::server;
  bool majors_differ = false;
};

// What running a target's example has shown about it on these installs.
struct SideChoice {
  Sides sides;
  std::string skipped;  // why the target cannot run here
  bool only_baseline_streams = false;
  int major = 0;                                 // of the build under test
  Number segment_blocks = usual_segment_blocks;  // the smaller, if the two installs differ

  Number example_blocks = 0;                 // in the largest relation of its example
  std::optional<TraceRecord> example_visit;  // one early in the example, for an event to happen at
  bool example_has_ring = false;
  bool example_is_lost = false;  // to a crash or a hang
  CodePoints example_points;     // of the patch
  std::string io_method_of_the_example = "sync";
  bool can_be_copied = true;  // its steps give the same in another backend
  // Raised in one run of a user's example and not in another, through no fault of the user's.
  std::optional<SqlError> unsteady_error;
};

// All but the last are runs of the legacy side.
enum class ControlKind {
  again,
  other_cache,  // on a new fixture, with its WAL flushed and other blocks cached
  eager,
  streamified_again,
};

struct ControlRun {
  ControlKind kind;
  Run run;
};

// A case, and what both sides did with it: all that a property may look at.
struct Execution {
  Case tested;
  std::vector<std::string> relations;
  Script script;
  Sides sides;
  Outcome legacy;
  Outcome streamified;
  bool reuses_clean_runs = false;  // of an earlier execution, which was judged on them
  bool keeps_pages = false;        // in full
  std::vector<std::shared_ptr<const ControlRun>> controls;
};

}  // namespace streamcheck
