#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "framework/model/cases/parameter.h"
#include "framework/model/cases/script.h"
#include "framework/model/shared_with_probe/control.h"

namespace streamcheck {

struct EventKind {
  std::string name;
  Parameters parameters;
  EventAction action = EventAction::pass_turn;

  // Can look-ahead rightly change its physical result? Then the case is judged by expectation.
  bool races = false;

  // What the second backend runs. Empty if it can do nothing here, as to a temporary table.
  std::function<std::string(const Case&, const Values&)> sql;
  std::string origin;  // FILE:LINE, if a user wrote it
};

struct ActorKind {
  std::string name;
  Parameters parameters;
  Role role = Role::reads;
  std::function<Statements(const Case&, const Values&)> steps;
  bool races = false;  // as for an event
};

enum class MutantPlace { probe, bundled };

struct Mutant {
  std::string name;
  std::string property;  // one that it is shown to break
  std::string summary;
  MutantPlace place = MutantPlace::bundled;
  std::string measure;  // of the profile, for one that changes only speed and breaks no property
};

struct Extent {
  Number first = 0;
  Number blocks = 0;
};

// A state that drawn cases seldom reach. A run in which none did has a gap.
struct DueState {
  std::string name;
  int first_major = 0;  // before which no server can be in it
};

struct Target {
  std::string name;
  std::string summary;
  std::string sql;  // its source, if it is written in SQL

  // Cut out of a test. Its results need not repeat, it need not open a stream, and a case that
  // cannot be set up or is too large is left out.
  bool is_recorded = false;
  bool is_not_in_baseline = false;  // so the reference reader is its legacy side

  Settings settings;  // of the server, for all its cases
  std::vector<std::string> extensions;
  std::string definitions;  // SQL, run once per cluster in the schema `streamcheck`
  bool has_bundled_implementation = false;
  // No release streams the path, so a build that does not is no cause for a gap.
  bool is_streamed_by_patches_only = false;

  // What faults, events and cached ranges can name. The code path reads the first.
  std::vector<std::string> relations;

  Parameters fixture;
  std::vector<Action> steps;
  int typical_steps = 8;
  bool some_cases_have_a_ring = false;   // although the example has none
  bool survives_zeroed_pages = false;    // so zero_damaged_pages and its like can be varied
  int share_of_time = 1;                 // more for a target whose cases vary much more
  std::vector<std::string> own_folders;  // of code that all targets run, if it is made to test that
  std::vector<EventKind> events;
  std::vector<ActorKind> actors;

  // Roughly where the first relation's blocks are, so that faults and events land on them.
  // Without it they are spread over the size of the example.
  std::function<Extent(const Values& fixture)> extent;

  // Must accept any case that the parameters allow, since shrinking removes values freely.
  std::function<Script(const Case&)> script;

  // A fixture and steps that certainly reach the path, with events if it needs any to get there.
  // `scale` 1 is a few dozen blocks.
  std::function<Case(Number scale)> example;

  // Run early in every search, for the due states. Whatever they leave out is at its simplest.
  std::vector<Case> rare_cases;

  // Parameters that keep the example's value in the first cases, which get many plans of faults.
  std::set<std::string> fixed_in_openings;

  std::vector<std::string> callbacks;  // the server's stream callbacks that it covers
  std::vector<std::string> states;
  std::vector<DueState> due_states;
  std::vector<Mutant> mutants;
};
using Targets = std::vector<const Target*>;

}  // namespace streamcheck
