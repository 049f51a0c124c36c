#include <fmt/core.h>

#include "framework/evidence/runs.h"
#include "properties/evidence/pacing.h"
#include "properties/observations/observation.h"

namespace streamcheck::properties {
namespace {

// A part for each line. Its words without their digits are the key, so order does not matter.
Rows parts_of_texts(const Rows& texts) {
  Rows parts;
  std::map<std::string, int> times;
  for (std::string text : texts) {
    std::ranges::replace_if(
        text, [](char byte) { return byte == '\n' || byte == '\t'; }, ' ');
    const std::string title = stable_title(text);
    parts.push_back(fmt::format("{} {}\t{}", ++times[title], title, text));
  }
  return parts;
}

Rows parts_of_sightings(const Execution& execution, const Run& run, Sighting::Kind kind) {
  constexpr std::array modes{
      "",      "AccessShare",       "RowShare",  "RowExclusive",   "ShareUpdateExclusive",
      "Share", "ShareRowExclusive", "Exclusive", "AccessExclusive"};
  Rows parts;
  int commands = 0;
  for (const Sighting& seen : run.sightings) {
    // The free space map is changed as a hint whenever it is searched.
    if (seen.kind != kind || (kind == Sighting::hinted && seen.fork != 0)) continue;
    const std::string relation = seen.relation >= 0 ? execution.relations.at(seen.relation) : "";
    if (kind == Sighting::progress) {
      commands += seen.block == 0 ? 1 : 0;
      parts.push_back(
          fmt::format("parameter {} of command {}\t{}", seen.block + 1, commands, seen.number));
    } else if (kind == Sighting::lock) {
      parts.push_back(fmt::format("{}Lock on {}{}", modes.at(seen.number),
                                  seen.block == 0 ? "" : "a part of ", relation));
    } else if (kind == Sighting::predicate_lock) {
      parts.push_back(seen.block == no_block
                          ? "all of " + relation
                          : fmt::format("({},{}) of {}", seen.block, seen.number, relation));
    } else {
      parts.push_back(fmt::format("block {} of {} ({})", seen.block, relation,
                                  faults::fork_names.at(seen.fork)));
    }
  }
  return parts;
}

Rows parts_of_aftermath(const Run& run, const std::string& kind) {
  Rows parts;
  for (const std::string& row : run.aftermath) {
    if (row.starts_with(kind + "\t")) parts.push_back(row.substr(kind.size() + 1));
  }
  return parts;
}

Rows buffers_that_are_permanent(const Execution& execution, const Run& run) {
  std::map<int, std::set<std::string>> flags;
  for (const TraceRecord& record : run.trace) {
    if (is_visit(record) && record.relation != faults::no_relation && !record.temporary)
      flags[record.relation].insert(record.permanent ? "set" : "clear");
  }
  Rows parts;
  for (const auto& [relation, seen] : flags) {
    parts.push_back(fmt::format("BM_PERMANENT of {}'s buffers\t{}",
                                execution.relations.at(relation),
                                seen.size() == 1 ? *seen.begin() : "mixed"));
  }
  return parts;
}

// Of the blocks that a step reads only with a ring, or only without one. Reads that
// current-strategy refuses do not show what the consumer chose.
Rows blocks_by_strategy(const Execution& execution, const Run& run) {
  const int relation = execution.script.examined_relation;
  std::map<std::pair<std::size_t, std::uint32_t>, std::set<int>> choices;
  std::map<std::pair<std::uint32_t, std::uint32_t>, const TraceRecord*> last_reads;
  for (const TraceRecord& record : run.trace) {
    if (!is_the_operations(record) || record.relation != relation || record.temporary) continue;
    for (int offset = 0; record.mark == Mark::read && offset < record.count; ++offset)
      last_reads[{record.stream, record.block + offset}] = &record;
    if (!is_visit(record)) continue;
    const TraceRecord* read =
        record.mark == Mark::visit ? &record : last_reads[{record.stream, record.block}];
    if (read == nullptr) continue;
    choices[{record.statement, record.block}].insert(read->strategy_use != StrategyUse::current ? -1
                                                     : read->ring_blocks > 0                    ? 1
                                                                             : 0);
  }
  Rows parts;
  for (const auto& [place, seen] : choices) {
    if (seen.size() > 1 || seen.contains(-1)) continue;
    parts.push_back(fmt::format("that of block {} in step {}\t{}", place.second, place.first + 1,
                                seen.contains(1) ? "a ring" : "none"));
  }
  return parts;
}

}  // namespace

Observations conflict_checks_in(const Execution& /*execution*/, const Run& run,
                                const Scope& /*scope*/) {
  return {{"serializable-conflict",
           "the use of CheckForSerializableConflictOut()",
           {fmt::format("the check of the other session's rows\t{}",
                        run.effects.checked_for_a_conflict ? "made" : "missing")}}};
}

Observations side_effects_in(const Execution& execution, const Run& run, const Scope& scope) {
  using enum Agreement;
  using enum Steadiness;
  const auto sighted = [&](Sighting::Kind kind) {
    return parts_of_sightings(execution, run, kind);
  };
  Rows notices;
  for (const Result& step : run.steps) notices += step.notices;
  Observations seen{
      {"messages", "the list of notices and warnings", parts_of_texts(notices), equal, of_work, 0,
       false, true},
      {"log", "the server's log", parts_of_texts(run.log), equal, of_work, 0, false, true},
      {"other-locks", "the set of locks held at a commit", sighted(Sighting::lock)},
      {"buffer-flags", "a flag", buffers_that_are_permanent(execution, run),
       equal_where_both_have_it}};
  for (const char* kind : {"descriptors", "files", "memory", "interrupts"}) {
    seen.push_back({std::string("leftover-") + kind, "what is left behind",
                    parts_of_aftermath(run, kind), at_most, of_a_leak});
  }
  if (!scope.has_work) return seen;

  // A path that only reads may prune and hint, which the first side to come does for both.
  const Agreement of_writes = execution.script.effect == Effect::none ? subset : equal;
  seen +=
      {{"other-predicate-locks", "the set of predicate locks", sighted(Sighting::predicate_lock)},
       {"no-check-for-interrupts", "the use of CHECK_FOR_INTERRUPTS()",
        stretches_without(Pause::interrupt_check, execution, run), at_most_one_more},
       {"no-delay-point", "the use of vacuum_delay_point()",
        stretches_without(Pause::delay_point, execution, run), at_most_one_more}};
  // The reference reader takes the strategy that is due, which current-strategy compares.
  if (execution.sides.legacy_by != LegacyBy::reference)
    seen.push_back({"other-strategy", "the strategy", blocks_by_strategy(execution, run),
                    equal_where_both_have_it});
  if (!scope.has_layout) return seen;
  return seen +=
         {{"other-blocks-dirtied", "the set of dirtied blocks", sighted(Sighting::dirtied),
           of_writes, of_work},
          {"other-blocks-hinted", "the set of blocks that get hints", sighted(Sighting::hinted),
           of_writes, of_work},
          {"dirtied-pages", "the content of a page, LSN and hint bits aside,", run.dirtied_pages},
          {"other-blocks-logged", "the list of blocks in WAL", run.logged_blocks},
          {"catalog", "a catalog row", parts_of_aftermath(run, "catalog")},
          {"statistics", "a counter of pg_stat_all_tables", parts_of_aftermath(run, "statistics"),
           equal, of_work},
          {"progress", "the last progress report", sighted(Sighting::progress), equal, of_work}};
}

}  // namespace streamcheck::properties
