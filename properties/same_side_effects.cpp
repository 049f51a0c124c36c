// Besides its result, the streamified side does what legacy does: observations/side_effects.cpp has
// the list. By itself it does what its target says is due, counts and pays for its reads, keeps to
// its flags and settings, and ends its streams.

#include <fmt/format.h>

#include <utility>

#include "framework/evidence/runs.h"
#include "properties/evidence/comparison.h"
#include "properties/evidence/pacing.h"
#include "properties/evidence/stream_flags.h"
#include "properties/observations/differences.h"

namespace streamcheck::properties::same_side_effects {
namespace {

using Breach = std::optional<Violation>;

Breach never_ended(const StreamTrace& stream, const Execution& execution) {
  const TraceRecord& last = stream.back();
  if (last.mark == Mark::end || last.by_worker ||
      last.stream <= execution.streamified.clean.effects.last_stream_before_an_abort)
    return {};
  return Violation{
      "stream-never-ended",
      fmt::format("a stream on {} is left without read_stream_end(), and no error explains it",
                  execution.relations.at(last.relation)),
      "", last.statement, last};
}

Breach undue_beginning(const Execution& execution, const TraceRecord& begin) {
  using Ring = DueEffects::Ring;
  const DueEffects& due = execution.script.due;
  if (due.maintenance && *due.maintenance != begin.maintenance) {
    return Violation{begin.maintenance ? "undue-maintenance-flag" : "no-maintenance-flag",
                     fmt::format("the stream is begun {} READ_STREAM_MAINTENANCE, so the wrong "
                                 "setting governs its concurrency",
                                 begin.maintenance ? "with" : "without"),
                     "", begin.statement};
  }
  const bool is_ring_due = due.ring == Ring::always ||
                           (due.ring == Ring::as_vacuum && execution.tested.settings.number_or(
                                                               "vacuum_buffer_usage_limit", 1) > 0);
  if (due.ring == Ring::unknown || is_ring_due == (begin.ring_blocks > 0)) return {};
  return Violation{is_ring_due ? "no-strategy" : "undue-strategy",
                   is_ring_due
                       ? "the stream is begun with no strategy, and this path needs one"
                       : "the stream is begun with a strategy, and this path must have none",
                   "", begin.statement};
}

// The pause that goes with the first block or the last may lie outside the stream's life.
Breach never_pausing(const StreamTrace& stream, Pause pause) {
  const auto blocks = std::ranges::count(stream, Mark::hand_over, &TraceRecord::mark);
  const auto pauses = [&](const TraceRecord& record) { return has_paused(record, pause); };
  const bool is_delay = pause == Pause::delay_point;
  // VACUUM does not sleep while it keeps all others out of the table.
  if (blocks <= 2 || (is_delay && stream.front().excludes_others) ||
      std::any_of(std::ranges::find(stream, Mark::hand_over, &TraceRecord::mark) + 1, stream.end(),
                  pauses) ||
      std::ranges::any_of(
          stream, [&](const TraceRecord& ask) { return ask.mark == Mark::ask && pauses(ask); }))
    return {};
  return Violation{is_delay ? "no-delay-point" : "no-check-for-interrupts",
                   fmt::format("a stream hands over {} blocks with no {} between any two", blocks,
                               is_delay ? "vacuum_delay_point()" : "CHECK_FOR_INTERRUPTS()"),
                   "", stream.front().statement};
}

Breach skips_without_a_check(const StreamTrace& stream) {
  std::uint32_t last = no_block;
  for (const TraceRecord& ask : stream) {
    if (ask.mark != Mark::ask || ask.block == no_block) continue;
    const Number skipped = Number{ask.block} - std::exchange(last, ask.block) - 1;
    if (skipped <= 0 || ask.checked_for_interrupts) continue;
    return Violation{
        "no-check-while-skipping",
        fmt::format("the callback skips {} block(s) with no CHECK_FOR_INTERRUPTS()", skipped), "",
        ask.statement};
  }
  return {};
}

Verdict does_what_is_due(const Execution& execution, const StreamTrace& stream) {
  const DueEffects& due = execution.script.due;
  Verdict verdict = held_unless(undue_beginning(execution, stream.front()));
  if (due.interrupt_checks) verdict += held_unless(never_pausing(stream, Pause::interrupt_check));
  if (due.delay_points) verdict += held_unless(never_pausing(stream, Pause::delay_point));
  if (due.interrupt_checks_while_skipping) verdict += held_unless(skips_without_a_check(stream));
  return verdict;
}

Breach wrong_accounts(const Run& run) {
  Number most = 0;  // blocks for which a stream had to wait
  std::set<std::pair<int, std::uint32_t>> awaited;
  for (const TraceRecord& record : run.trace) {
    if (!is_the_operations(record) || record.mark != Mark::read || !record.needs_wait) continue;
    most += record.count;
    for (int offset = 0; offset < record.count; ++offset)
      awaited.emplace(record.relation, record.block + offset);
  }
  for (const TraceRecord& record : run.trace) {
    if (record.mark == Mark::visit) awaited.erase({record.relation, record.block});
  }
  Number least = 0;  // of those, the distinct ones that came from disk and through no direct read
  for (const faults::Read& read : run.reads) {
    for (std::uint32_t block = read.first_block;
         read.fork == faults::Fork::main && block < read.end_block; ++block)
      least += static_cast<Number>(awaited.erase({read.relation, block}));
  }
  const CountedEffects& counted = run.effects;
  if (counted.blocks_read < least) {
    return Violation{"reads-not-counted",
                     fmt::format("streams read {} blocks from disk, and the I/O statistics have {}",
                                 least, counted.blocks_read)};
  }
  if (counted.blocks_read_by_streams > most) {
    return Violation{"reads-counted-twice",
                     fmt::format("streams read at most {} blocks, and the I/O statistics have {}",
                                 most, counted.blocks_read_by_streams)};
  }
  if (counted.cost_charged > 0 || counted.least_cost == 0) return {};
  return Violation{
      "reads-not-charged",
      fmt::format("vacuum is charged nothing for reads of streams that cost at least {}",
                  counted.least_cost)};
}

// A block that another reads meanwhile, or that a reset drops, may count as a hit or as nothing.
Breach wrong_hits(const Run& run) {
  Number pinned = 0;
  Number found_cached = 0;
  for (const TraceRecord& record : run.trace) {
    if (!is_the_operations(record) || record.mark != Mark::read || record.simulated) continue;
    pinned += record.pins_taken;
    if (!record.needs_wait && record.pins_taken > 0) ++found_cached;
  }
  const Number hits = run.effects.hits_of_streams;
  const Number reads = run.effects.blocks_read_by_streams;
  if (hits < found_cached) {
    return Violation{
        "hits-not-counted",
        fmt::format("streams found {} blocks in the pool, and the I/O statistics have {} hits",
                    found_cached, hits)};
  }
  if (run.error || run.effects.caught_an_error || hits + reads <= pinned) return {};
  return Violation{
      "hits-counted-twice",
      fmt::format("streams pinned {} blocks, and the I/O statistics have {} hits and {} reads",
                  pinned, hits, reads)};
}

Breach missing_predicate_locks(const Execution& execution) {
  const Run& run = execution.streamified.clean;
  if (!execution.script.due.predicate_locks || !run.effects.was_serializable ||
      std::ranges::count(run.sightings, Sighting::predicate_lock, &Sighting::kind) > 0 ||
      run.relations.front().temporary || !has_mark_on_path(run, Mark::hand_over, execution.tested))
    return {};
  return Violation{"no-predicate-lock", "a serializable scan reads " + execution.relations.front() +
                                            " and takes no predicate lock"};
}

Verdict judge_after_events(const Execution& execution) {
  const Run& legacy = execution.legacy.clean;
  const Run& run = execution.streamified.clean;
  Verdict verdict = excused(Excuse::another_backend);
  if (!legacy.effects.checked_for_a_conflict || !completed(legacy) || !completed(run) ||
      why_layout_varies(execution.script, legacy, run) || why_work_varies(execution))
    return verdict;
  return verdict += differences(execution, conflict_checks_in, {});
}

Verdict judge(const Execution& execution) {
  const Run& legacy = execution.legacy.clean;
  const Run& run = execution.streamified.clean;
  if (run.crash_or_hang) return not_applicable(unfinished_run);
  if (has_mark(legacy, Mark::event) || has_mark(run, Mark::event))
    return judge_after_events(execution);

  const Breach of_reads = wrong_accounts(run);
  Verdict verdict = held_unless(of_reads ? of_reads : wrong_hits(run));
  for (const StreamTrace& stream : streams_of(run)) {
    if (stream.front().relation == faults::no_relation) continue;
    verdict += held_unless(never_ended(stream, execution));
    if (stream.front().relation == execution.script.examined_relation && !stream.front().by_worker)
      verdict += does_what_is_due(execution, stream);
  }
  if (!completed(legacy) || !completed(run)) return verdict += unchecked(unfinished_run);
  if (execution.sides.majors_differ) return verdict += excused(Excuse::major_versions);
  const std::optional<Excuse> layout = why_layout_varies(execution.script, legacy, run);
  const std::optional<Excuse> work = why_work_varies(execution);
  if (work != Excuse::parallel_workers) verdict += held_unless(missing_predicate_locks(execution));
  for (const std::optional<Excuse>& excuse : {layout, work}) {
    if (excuse) verdict += excused(*excuse);
  }
  return verdict += differences(execution, side_effects_in, {!layout, !work});
}

}  // namespace

Property property() {
  return {
      .name = "same-side-effects",
      .promise =
          "both sides say, lock, dirty, count and leave the same, and a stream keeps to its flags",
      .judge = judge,
      .judge_stream = fits_its_flags_and_settings,
      .judges_clean_runs_only = true};
}

}  // namespace streamcheck::properties::same_side_effects
