// Besides giving a result, both sides check for interrupts and pass vacuum's delay points as often,
// choose a ring for the same blocks, take the same predicate locks and dirty the same blocks. The
// streamified side does what its target says is due, and counts and pays for its reads. A stream
// has the flag that its work calls for, keeps to its I/O settings, combines and announces reads
// where that helps, lets go of its look-ahead on cached blocks, and is ended.
//
// Excused: up to `slack_blocks` without a pause, as at the ends of a loop; runs with events;
// interrupts between an index page's dead entries; predicate locks where the target says so;
// and comparisons across major versions.

#include <fmt/format.h>

#include <utility>

#include "properties/evidence/comparison.h"
#include "properties/evidence/read_pattern.h"
#include "properties/evidence/side_effects.h"

namespace streamcheck::properties::same_side_effects {
namespace {

constexpr Number slack_blocks = 8;

using Breach = std::optional<Violation>;

Breach missing_maintenance_flag(const StreamTrace& stream) {
  const TraceRecord& begin = stream.front();
  // An index expression may run a query.
  const bool is_a_scan = stream.back().consumer == Consumer::heap_scan ||
                         stream.back().consumer == Consumer::sample_scan;
  if (!begin.in_vacuum_or_analyze || begin.maintenance || is_a_scan) return {};
  return Violation{"no-maintenance-flag",
                   "a stream of VACUUM or ANALYZE is begun without READ_STREAM_MAINTENANCE, so "
                   "maintenance_io_concurrency does not govern it",
                   "", begin.statement};
}

Breach never_ended(const StreamTrace& stream, const Run& run) {
  const TraceRecord& last = stream.back();
  if (last.mark == Mark::end || last.by_worker ||
      last.stream <= run.effects.last_stream_before_an_abort)
    return {};
  return Violation{"stream-never-ended",
                   "a stream is left without read_stream_end(), and no error explains it", "",
                   last.statement};
}

Verdict judge_streams(const Run& run) {
  Verdict verdict;
  for (const StreamTrace& stream : streams_of(run)) {
    if (stream.front().io_limit == 0) continue;
    verdict += held_unless(missing_maintenance_flag(stream));
    verdict += held_unless(never_ended(stream, run));
    if (stream.front().simulated) continue;
    for (const Violation& fault : unfit_reads_of(stream)) verdict += violated(fault);
  }
  return verdict;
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

Breach missing_pauses(const Execution& execution, Pause pause) {
  const bool is_delay = pause == Pause::delay_point;
  const DueEffects& due = execution.script.due;
  const int relation = execution.script.examined_relation;
  const Pacing legacy = pacing_of(execution.legacy.clean, relation, pause);
  const Pacing now = pacing_of(execution.streamified.clean, relation, pause);
  const Number allowed = legacy.unpaused + std::max<Number>(0, now.blocks - legacy.blocks);
  const bool misses_its_due =
      (is_delay ? due.delay_points : due.interrupt_checks) && now.streamed_unpaused > slack_blocks;
  const bool falls_behind = !execution.sides.majors_differ && now.unpaused > allowed + slack_blocks;
  if (!misses_its_due && !falls_behind) return {};
  return Violation{
      is_delay ? "no-delay-point" : "no-check-for-interrupts",
      fmt::format("{} of {} blocks of {} are processed with no {} since the block before{}",
                  now.unpaused, now.blocks, execution.relations.at(relation),
                  is_delay ? "vacuum_delay_point()" : "CHECK_FOR_INTERRUPTS()",
                  falls_behind ? fmt::format(", against {} under legacy", legacy.unpaused) : ""),
      "",
      0,
      {},
      std::to_string(now.unpaused)};
}

Breach skips_without_a_check(const Execution& execution) {
  if (!execution.script.due.interrupt_checks_while_skipping) return {};
  for (const StreamTrace& stream : streams_of(execution.streamified.clean)) {
    std::uint32_t last = no_block;
    for (const TraceRecord& ask : stream) {
      if (ask.mark != Mark::ask || ask.relation != 0 || ask.block == no_block) continue;
      const Number skipped = Number{ask.block} - std::exchange(last, ask.block) - 1;
      if (skipped <= slack_blocks || ask.checked_for_interrupts) continue;
      return Violation{
          "no-check-while-skipping",
          fmt::format("the callback skips {} blocks with no CHECK_FOR_INTERRUPTS()", skipped), "",
          ask.statement};
    }
  }
  return {};
}

Breach wrong_accounts(const Run& run) {
  const CountedEffects& counted = run.effects;
  const ReadBounds bounds = read_bounds_of(run);
  if (counted.blocks_read < bounds.least) {
    return Violation{"reads-not-counted",
                     fmt::format("streams read {} blocks from disk, and the I/O statistics have {}",
                                 bounds.least, counted.blocks_read)};
  }
  if (counted.blocks_read_by_streams > bounds.most) {
    return Violation{"reads-counted-twice",
                     fmt::format("streams read at most {} blocks, and the I/O statistics have {}",
                                 bounds.most, counted.blocks_read_by_streams)};
  }
  // A block that a short read has forwarded is not charged as a hit.
  if (2 * counted.cost_charged + slack_blocks >= counted.least_cost) return {};
  return Violation{"reads-not-charged",
                   fmt::format("vacuum is charged {} for reads of streams that cost at least {}",
                               counted.cost_charged, counted.least_cost)};
}

Breach missing_predicate_locks(const Execution& execution) {
  const Run& run = execution.streamified.clean;
  if (!execution.script.due.predicate_locks || !run.effects.was_serializable ||
      run.effects.predicate_locks > 0 || run.relations.front().temporary ||
      !has_mark_on_path(run, Mark::hand_over, execution.tested))
    return {};
  return Violation{"no-predicate-lock", "a serializable scan reads " + execution.relations.front() +
                                            " and takes no predicate lock"};
}

Breach other_predicate_locks(const CountedEffects& legacy, const CountedEffects& now) {
  if (legacy.predicate_lock_hash == now.predicate_lock_hash) return {};
  return Violation{"other-predicate-locks",
                   fmt::format("its {} predicate lock(s) are not the {} of the legacy side",
                               now.predicate_locks, legacy.predicate_locks)};
}

Breach other_blocks_dirtied(const Execution& execution) {
  const Run& legacy = execution.legacy.clean;
  const Run& run = execution.streamified.clean;
  const auto& before = legacy.effects.dirtied;
  const auto& now = run.effects.dirtied;
  // A path that only reads may prune, which the first side to come does for both.
  const bool differs = legacy.pages_after.empty()
                           ? before.none() && Number(now.count()) > slack_blocks
                           : before != now && physically_comparable(execution.script, legacy, run);
  if (!differs) return {};
  return Violation{
      "other-blocks-dirtied",
      fmt::format("{} block(s) of {} are dirtied that legacy leaves clean, and {} are "
                  "left clean that it dirties",
                  (now & ~before).count(), execution.relations.front(), (before & ~now).count())};
}

Breach other_strategy(const Execution& execution) {
  const int relation = execution.script.examined_relation;
  RingChoices legacy = ring_choices_of(execution.legacy.clean, relation);
  for (const auto& [place, choices] : ring_choices_of(execution.streamified.clean, relation)) {
    const std::set<bool>& wanted = legacy[place];
    if (wanted.size() != 1 || choices == wanted) continue;
    const bool had_a_ring = *wanted.begin();
    return Violation{
        had_a_ring ? "no-strategy" : "undue-strategy",
        fmt::format("block {} of {} is read with {} strategy, and legacy reads it with {}",
                    place.second, execution.relations.at(relation), had_a_ring ? "no" : "a",
                    had_a_ring ? "one" : "none"),
        "", place.first};
  }
  return {};
}

bool had_workers(const Run& run) {
  return std::ranges::any_of(run.trace, [](const TraceRecord& record) { return record.by_worker; });
}

Verdict compare_sides(const Execution& execution) {
  const Run& legacy = execution.legacy.clean;
  const Run& run = execution.streamified.clean;
  if (execution.sides.majors_differ) return unchecked(different_majors);
  Verdict verdict = execution.script.due.predicate_locks_may_differ && run.effects.was_serializable
                        ? unchecked("this path may rightly take other predicate locks")
                        : held_unless(other_predicate_locks(legacy.effects, run.effects));
  verdict += held_unless(other_blocks_dirtied(execution));
  // The reference reader takes the strategy that is due, which current-strategy compares.
  if (execution.sides.legacy_by != LegacyBy::reference)
    verdict += held_unless(other_strategy(execution));
  return verdict;
}

Verdict judge(const Execution& execution) {
  const Run& legacy = execution.legacy.clean;
  const Run& run = execution.streamified.clean;
  if (run.loss) return not_applicable(unfinished_run);
  if (has_mark(legacy, Mark::event) || has_mark(run, Mark::event))
    return not_applicable(disturbed_by_an_event);

  Verdict verdict = judge_streams(run);
  for (const TraceRecord& record : run.trace) {
    if (record.mark == Mark::begin && record.relation == execution.script.examined_relation)
      verdict += held_unless(undue_beginning(execution, record));
  }
  verdict += held_unless(wrong_accounts(run));
  verdict += held_unless(skips_without_a_check(execution));
  if (!completed(legacy) || !completed(run)) return verdict += unchecked(unfinished_run);
  if (had_workers(legacy) || had_workers(run))
    return verdict += unchecked("parallel workers took a share of the blocks");
  verdict += execution.script.due.may_pass_dead_entries
                 ? unchecked("an index scan need not check for interrupts between dead entries")
                 : held_unless(missing_pauses(execution, Pause::interrupt_check));
  verdict += held_unless(missing_pauses(execution, Pause::delay_point));
  verdict += held_unless(missing_predicate_locks(execution));
  return verdict += compare_sides(execution);
}

}  // namespace

Property property() {
  return {
      .name = "same-side-effects",
      .promise = "both sides pause, lock, dirty and count alike, and a stream's flags fit its work",
      .judge = judge,
      .judges_clean_runs_only = true};
}

}  // namespace streamcheck::properties::same_side_effects
