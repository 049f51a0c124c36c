// A failed read of a block that the consumer needs ends in an error that names the file, never in
// a partial or wrong result. So it is in each further try that the fault lasts for. With the fault
// gone, the same connection gets the right result.
//
// So it is with a cancel, a failed allocation, open or write, the end of the session and a crash:
// each gets the answer that faults/kinds.h allows it, and the data is whole afterwards. A PANIC in
// a critical section or on a failed sync is right if recovery is.
//
// Excused: an error on a block that only look-ahead read; the block range in an error and how many
// rows came before it; a corrupt map page, which the server zeroes; the rows of a corrupt page
// under zero_damaged_pages. That, or one under ignore_checksum_failure, gets a warning and no
// error. Within one build, a read that is retried and succeeds is as good as an error. No actor is
// ever given a block whose read failed.

#include <fmt/format.h>

#include "framework/evidence/runs.h"
#include "framework/schema/settings.h"
#include "properties/evidence/comparison.h"
#include "properties/evidence/expectation.h"
#include "properties/evidence/fired_faults.h"
#include "properties/observations/differences.h"

namespace streamcheck::properties::errors_surface {
namespace {

constexpr const char* no_failed_read = "no read failed";

bool spoils(const Execution& execution, const FailedRead& failed, std::uint32_t block) {
  if (failed.kind == "corrupt")
    return execution.tested.faults[failed.fault].values.number("block") == block;
  return block >= failed.read.delivered_end_block;
}

using SpoiledBlocks = std::map<std::pair<int, std::uint32_t>, std::string>;

void note_read(const Execution& execution, const Run& run, const faults::Read& read,
               SpoiledBlocks& spoiled) {
  // As pg_prewarm's mode `read` does.
  const bool bypasses_the_pool = read.outside_shared_buffers && read.relation >= 0 &&
                                 !run.relations.at(read.relation).temporary;
  if (read.fork != faults::Fork::main || bypasses_the_pool) return;
  const auto failures = read.fired_faults != 0 ? failed_reads(execution.tested, {.reads = {read}})
                                               : std::vector<FailedRead>{};
  for (std::uint32_t block = read.first_block; block < read.end_block; ++block) {
    spoiled.erase({read.relation, block});
    for (const FailedRead& failed : failures) {
      if (spoils(execution, failed, block)) spoiled[{read.relation, block}] = failed.kind;
    }
  }
}

// A writer may take a free block into use without reading it.
bool may_follow_a_write(const TraceRecord& record, const Execution& execution, const Run& run) {
  if (record.mark == Mark::turn) return run.had_a_writer || run.raced;
  if (record.mark != Mark::event) return false;
  const std::string& kind = execution.tested.events.at(record.count).kind;
  return kind != "stall" && kind != "evict";
}

// Needs no result to go wrong: a buffer that was never filled may still hold the right page.
std::optional<Violation> used_an_unread_block(const Execution& execution, const Run& run) {
  SpoiledBlocks spoiled;
  std::size_t reads_seen = 0;
  for (const TraceRecord& record : run.trace) {
    while (reads_seen < std::min<std::size_t>(record.reads_before, run.reads.size()))
      note_read(execution, run, run.reads[reads_seen++], spoiled);
    if (may_follow_a_write(record, execution, run)) spoiled.clear();
    const auto found = is_visit(record) && record.fork == 0
                           ? spoiled.find({record.relation, record.block})
                           : spoiled.end();
    if (found == spoiled.end()) continue;
    return Violation{
        "unread-block-used",
        fmt::format("block {} of {} reached the consumer, although its last read met {}",
                    record.block, execution.relations.at(record.relation), found->second),
        "", record.statement};
  }
  return {};
}

// The first check that is seen after the signal may have come before it. The second has not.
std::optional<Violation> ignored_interrupt(const Run& run) {
  for (const FailedCall& call : run.failed_calls) {
    if (row_of(call.kind).site != faults::Site::interrupt) continue;
    const auto arrival = std::ranges::find_if(run.trace, [&](const TraceRecord& record) {
      return record.mark == Mark::fault && record.count == static_cast<int>(call.fault);
    });
    std::map<std::tuple<std::uint32_t, int, Mark>, int> checks;
    for (auto record = arrival;
         record != run.trace.end() && record->statement == arrival->statement; ++record) {
      if (!record->checked_for_interrupts || record->by_worker || record->actor != 0 ||
          ++checks[{record->stream, record->relation, record->mark}] < 2)
        continue;
      return Violation{
          fmt::format("{}-ignored", row_of(call.kind).name),
          fmt::format("the statement goes on through two checks for interrupts after a {} signal",
                      row_of(call.kind).name),
          "", record->statement};
    }
  }
  return {};
}

Verdict with_prefix(Verdict verdict, const std::string& detail, const std::string& message) {
  for (Violation& violation : verdict.violations) {
    violation.detail.insert(0, detail);
    violation.message.insert(0, message);
  }
  return verdict;
}

Verdict meets_expectation(const Script& script, const Run& run) {
  Verdict verdict = held();
  for (const Violation& violation : unmet_expectations(script, run)) verdict += violated(violation);
  return verdict;
}

bool has_lost_a_map_page(const Outcome& outcome) {
  return std::ranges::any_of(tries_of(outcome),
                             [](const Run* run) { return corrupted_a_map(*run); });
}

Verdict judge_retry(const Execution& execution, const Outcome& outcome) {
  if (outcome.faulted->had_a_writer) return unchecked("there is no retry after a writer");
  if (!outcome.retry || is_inconclusive(*outcome.retry))
    return unchecked("no retry got to its end");
  if (has_lost_a_map_page(outcome)) return excused(Excuse::damaged_page);
  if (auto violation = used_an_unread_block(execution, *outcome.retry)) return violated(*violation);
  Verdict verdict = differences(
      execution, results_in, {.has_layout = false}, {outcome.clean, "before the fault"},
      {*outcome.retry, outcome.further_failures.empty() ? "in a second try" : "in the last try"});
  if (verdict.status == Verdict::violated) return verdict;
  if (outcome.clean.error || outcome.faulted->raced)
    return unchecked(
        "the retry has no expectation after a raced event, or where it fails without faults");
  return meets_expectation(execution.script, *outcome.retry);
}

std::optional<Violation> wrong_failure(const Execution& execution, const Run& clean,
                                       const Run& run) {
  const std::vector<FailedRead> failures = failed_reads(execution.tested, run);
  const auto explains_it = [&](const auto& failed) { return explains(failed, run, *run.error); };
  if (!was_disrupted(execution.tested, run) && !clean.error &&
      std::ranges::none_of(failures, explains_it) &&
      std::ranges::none_of(run.failed_calls, explains_it)) {
    const std::string cause = !failures.empty() ? failures.front().kind
                              : !run.failed_calls.empty()
                                  ? row_of(run.failed_calls.front().kind).name
                                  : "an earlier try's fault";
    return Violation{
        "wrong-error-" + stable_title(run.error->message),
        fmt::format("after {}, the error does not name the cause and the file: {} \"{}\"", cause,
                    run.error->sqlstate, run.error->message),
        "", run.steps.size() - 1};
  }
  if (run.had_a_writer) return {};
  return wrong_before_error(execution, execution.script, clean, run, "before the error");
}

Verdict judge_what_is_left(const Execution& execution, const Run& failed) {
  const Script aftermath{.observations = execution.script.observations_after_error};
  return with_prefix(meets_expectation(aftermath, {.observations = failed.observations}),
                     "after-error-", "after the error, ");
}

// The first try that fails in a wrong way leaves a state on which the others can't be judged.
Verdict judge_tries(const Execution& execution, const Outcome& outcome) {
  if (auto violation = wrong_failure(execution, outcome.clean, *outcome.faulted))
    return violated(*violation);
  Verdict verdict = judge_what_is_left(execution, *outcome.faulted);
  for (int number = 2; const Run& run : outcome.further_failures) {
    if (is_inconclusive(run) || has_lost_a_map_page(outcome)) break;
    std::optional<Violation> violation = used_an_unread_block(execution, run);
    if (!violation) violation = wrong_failure(execution, outcome.clean, run);
    if (violation)
      return verdict +=
             with_prefix(violated(*violation), "retry-", fmt::format("in try {}, ", number));
    if (verdict.violations.empty()) verdict += judge_what_is_left(execution, run);
    ++number;
  }
  const bool has_met_a_fault = outcome.retry && fired_kinds(*outcome.retry) != 0;
  return verdict += with_prefix(
             judge_retry(execution, outcome), "retry-",
             has_met_a_fault ? "when a later try meets a fault too, " : "once the fault is gone, ");
}

Verdict judge_outcome(const Execution& execution, const Outcome& outcome) {
  const Run& run = *outcome.faulted;
  const bool has_failed_a_call = !calls_that_may_fail(run).empty();
  if (failed_reads(execution.tested, run).empty() && !has_failed_a_call &&
      !was_disrupted(execution.tested, run))
    return not_applicable(no_failed_read);
  if (run.effects.caught_an_error &&
      (execution.script.is_recorded || (has_failed_a_call && !execution.tested.sql.empty())))
    return not_applicable("the statement catches errors itself");
  if (auto violation = ignored_interrupt(run)) return violated(*violation);
  if (auto violation = used_an_unread_block(execution, run)) return violated(*violation);
  // Then expected-result has a finding, and nothing here is the fault's doing.
  if (!shortfalls_of(execution.script, outcome.clean).empty())
    return not_applicable("the run without faults already misses the expectation");
  if (run.error) return judge_tries(execution, outcome);
  if (has_mark(run, Mark::cut)) return not_applicable("the consumer accepted an early end");
  if (is_scheduled(run)) return held();  // any-schedule judges its result
  if (corrupted_a_map(run)) return excused(Excuse::damaged_page);
  return with_prefix(
      same_as_clean_run(execution, outcome.clean,
                        {run, has_failed_a_call ? "after a failed call that raised no error"
                                                : "after a failed read that raised no error"}),
      "silent-", "");
}

bool delivered_nothing(const FailedRead& failed) {
  return failed.kind != "corrupt" && failed.read.delivered_end_block == failed.read.first_block;
}

// A stream never learns how a read ended whose blocks nobody takes.
bool may_have_been_left_behind(const faults::Read& read, const Run& run) {
  const auto count = [&](Mark mark) {
    return std::ranges::count_if(run.trace, [&](const TraceRecord& record) {
      return record.mark == mark && record.relation == read.relation &&
             record.block == read.first_block;
    });
  };
  return count(Mark::ask) > count(Mark::hand_over);
}

// Reads are combined differently on the two sides, so only a fault that emptied a read which the
// baseline needed too shows that the baseline copes with it.
Verdict judge_survival(const Execution& execution) {
  const Run& failed = *execution.streamified.faulted;
  const Run& survivor =
      execution.legacy.faulted ? *execution.legacy.faulted : execution.legacy.clean;
  if (!failed.error || is_scheduled(failed) || !failed.failed_calls.empty() ||
      !legacy_gets_past_the_faults(execution) || was_disrupted(execution.tested, failed))
    return {};

  const std::vector<FailedRead> survived = failed_reads(execution.tested, survivor);
  std::vector<FailedRead> causes = failed_reads(execution.tested, failed);
  std::erase_if(causes,
                [&](const FailedRead& cause) { return !explains(cause, failed, *failed.error); });
  const auto was_survived = [&](const FailedRead& cause) {
    return std::ranges::any_of(survived, [&](const FailedRead& other) {
      return other.fault == cause.fault && delivered_nothing(other) &&
             !may_have_been_left_behind(other.read, survivor);
    });
  };
  if (execution.sides.legacy_by == LegacyBy::baseline && !causes.empty() &&
      std::ranges::all_of(causes, was_survived) &&
      (causes.front().kind == "eintr" || causes.front().kind == "mid-block-short-read")) {
    return violated({"only-baseline-survives-" + causes.front().kind,
                     fmt::format("the baseline gets past {}, but this build fails with \"{}\"",
                                 causes.front().kind, failed.error->message),
                     "storage", failed.steps.size() - 1});
  }
  return {.excused = {reason_of(Excuse::unneeded_read)}};
}

// A fault damages only the checksum, so a page that is accepted is whole. A zeroed one is not.
Verdict judge_accepted_damage(const Execution& execution, const Outcome& outcome) {
  const Run& run = *outcome.faulted;
  const bool is_comparable = completed(outcome.clean) && !run.error && !run.crash_or_hang &&
                             !run.event_failed && !is_scheduled(run) && !corrupted_a_map(run);
  // Before 18, a block past the end of the file is zeroed without a word.
  if (!is_comparable || (fired_kinds(run) & bit_of(faults::Kind::eof)) != 0)
    return excused(Excuse::damaged_page);
  if (run.warnings.empty() && !run.effects.caught_an_error) {
    if (auto violation = used_an_unread_block(execution, run)) {
      violation->detail = "damage-without-a-warning";
      violation->message += ", and the server gave no warning";
      return violated(*violation);
    }
  }
  if (!is_on(execution.tested, "ignore_checksum_failure")) return excused(Excuse::damaged_page);
  Run whole = run;
  whole.went_on_after_damage = false;
  return with_prefix(
      same_as_clean_run(execution, outcome.clean, {whole, "after an ignored checksum failure"}),
      "ignored-checksum-", "");
}

// The setting must have had its effect.
Verdict judge_tolerated_damage(const Execution& execution, const Outcome& outcome) {
  const Run& run = *outcome.faulted;
  const bool is_refused = run.error && run.error->message.find("invalid page") != std::string::npos;
  if (!is_refused) return judge_accepted_damage(execution, outcome);
  // A map has pages that were never written, whose damage is more than a wrong checksum.
  if (corrupted_a_map(run) && !is_on(execution.tested, "zero_damaged_pages"))
    return excused(Excuse::damaged_page);
  return violated(
      {"damage-not-tolerated",
       fmt::format("with {} on, a damaged page still raises \"{}\"",
                   is_on(execution.tested, "zero_damaged_pages") ? "zero_damaged_pages"
                                                                 : "ignore_checksum_failure",
                   run.error->message),
       "", run.steps.size() - 1});
}

std::optional<Violation> uncounted_checksum_failure(const Run& run) {
  const auto is_about_one = [](const std::string& warning) {
    return warning.find("checksum failure") != std::string::npos;
  };
  const auto warning = std::ranges::find_if(run.warnings, is_about_one);
  if (warning == run.warnings.end() || run.effects.counted_a_checksum_failure) return {};
  return Violation{"checksum-failure-not-counted",
                   fmt::format("the server warns \"{}\", but pg_stat_database does not count a "
                               "checksum failure",
                               *warning),
                   "", run.steps.size() - 1};
}

Verdict judge(const Execution& execution) {
  Verdict verdict;
  for (const Outcome* outcome : own_outcomes(execution)) {
    if (outcome->faulted && outcome->faulted->went_on_after_damage) {
      const auto violation = uncounted_checksum_failure(*outcome->faulted);
      verdict += violation ? violated(*violation) : judge_tolerated_damage(execution, *outcome);
      continue;
    }
    if (!outcome->faulted || is_inconclusive(*outcome->faulted)) {
      verdict += not_applicable(outcome->faulted ? inconclusive_run : no_failed_read);
      continue;
    }
    verdict += judge_outcome(execution, *outcome);
    if (outcome == &execution.streamified) verdict += judge_survival(execution);
  }
  return verdict;
}

}  // namespace

Property property() {
  return {"errors-surface",
          "a failed read or other call ends in an error that names its cause, and a retry then "
          "succeeds",
          judge};
}

}  // namespace streamcheck::properties::errors_surface
