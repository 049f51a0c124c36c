#include "framework/engine/record/recorder.h"

#include <fmt/core.h>

#include "framework/engine/conclude/bugs.h"
#include "framework/engine/record/tally.h"
#include "framework/engine/record/timeline.h"
#include "framework/engine/record/whereabouts.h"
#include "framework/evidence/runs.h"
#include "framework/export/case_in_words.h"
#include "framework/formats/case_file.h"
#include "framework/model/stable_hash.h"
#include "framework/system/files.h"

namespace streamcheck {
namespace {

// Named after the case as it was found, so that no other run's case is overwritten.
std::filesystem::path file_name_of(const Finding& finding, const Target& target) {
  const std::uint64_t hash = stable_hash(format_case({finding.smallest, finding.failure}, target));
  return fmt::format("{}-{}-{:06x}.toml", target.name, finding.failure.property, hash >> 40U);
}

}  // namespace

void Recorder::record_sides(const Target& target, const SideChoice& choice,
                            std::set<std::string> due_properties) {
  update([&](Summary& summary) {
    TargetTally& tally = tally_of(summary, target.name);
    tally.sides_chosen = true;
    tally.is_recorded = target.is_recorded;
    tally.sides = choice.sides;
    tally.skipped = choice.skipped;
    tally.baseline_streams |= choice.only_baseline_streams;
    tally.due_properties = std::move(due_properties);
    for (const EventKind& event : target.events) {
      if (!target.sql.empty()) tally.due_events.insert(event.name);
    }
    for (const std::string& state : target.states) tally.states.emplace(state, 0);
    for (const DueState& state : target.due_states) {
      if (choice.major < state.first_major) continue;
      tally.states.emplace(state.name, 0);
      tally.due_states.insert(state.name);
    }
  });
}

void Recorder::record_broken(const Target& target, const Problem& problem) {
  update([&](Summary& summary) {
    Problem& broken = tally_of(summary, target.name).broken;
    if (!broken.cause.empty()) return;
    broken = problem;
    summary.problems.push_back(problem);
  });
}

void Recorder::note_problem(const Problem& problem) {
  update([&](Summary& summary) {
    if (std::ranges::count(summary.problems, problem.cause, &Problem::cause) == 0)
      summary.problems.push_back(problem);
  });
}

std::vector<Finding> Recorder::record_case(const SourcedCase& sourced, const JudgedCase& judged,
                                           const Target& target) {
  if (judged.execution) {
    const PointsRun points = points_run_by(*judged.execution);
    update([&](Summary& summary) {
      TargetTally& tally = tally_of(summary, target.name);
      tally.points_run += points;
      tally.runs += new_runs_in(*judged.execution);
      tally.patch_runs += patch_runs_of(*judged.execution);
      if (tally.patch_runs.runs > 0 && !summary.first_reached_seconds)
        summary.first_reached_seconds = since_start_.elapsed().count();
    });
  }
  if (sourced.from_corpus) {
    update([](Summary& summary) { ++summary.corpus_cases; });
  } else {
    const TargetTally tally = tally_case(judged, sourced);
    update([&](Summary& summary) { tally_of(summary, target.name) += tally; });
  }
  return record_failures(sourced, judged, target);
}

std::vector<Finding> Recorder::record_failures(const SourcedCase& sourced, const JudgedCase& judged,
                                               const Target& target) {
  const Judgement& judgement = judged.judgement;
  std::vector<Finding> fresh;
  for (const Failure& failure : judgement.failures + judgement.fixed) {
    Finding finding{.target = target.name,
                    .failure = failure,
                    .smallest = sourced.tested,
                    .description = describe_case(sourced.tested, target),
                    .known = judgement.known_bug_of(failure),
                    .signatures_shown = judgement.signatures(),
                    .echoes = failure.is_a_difference ? judgement.echoes : std::set<std::string>{}};
    finding.file =
        sourced.keeps_its_file ? sourced.saved->file : out_ / file_name_of(finding, target);
    if (judged.execution && !failure.fixed && !has(finding)) {
      finding.where = whereabouts_of(*judged.execution, failure);
      finding.where.points_run = points_run_by(*judged.execution).at_all;
      finding.timeline = excerpt_of(timeline_of(*judged.execution, &failure));
    }
    if (!has(finding)) finding.recipe = case_in_words(sourced.tested, target, failure);
    if (!count(finding)) continue;
    if (!sourced.keeps_its_file) store(finding, target);
    if (on_first_failure && fails_the_run(finding)) on_first_failure(finding);
    fresh.push_back(std::move(finding));
  }
  return fresh;
}

bool Recorder::count(const Finding& finding) {
  return update([&](Summary& summary) {
    if (!finding.failure.fixed && !finding.failure.is_unstable)
      tally_of(summary, finding.target).signatures.insert(finding.failure.signature);
    if (Finding* same = with_same_signature(summary.findings, finding)) {
      ++same->count;
      return false;
    }
    summary.findings.push_back(finding);
    return true;
  });
}

bool Recorder::has(const Finding& finding) {
  return update(
      [&](Summary& summary) { return with_same_signature(summary.findings, finding) != nullptr; });
}

void Recorder::amend(const Finding& finding, const Target& target) {
  update([&](Summary& summary) {
    Finding& kept = *with_same_signature(summary.findings, finding);
    const Number count = kept.count;
    kept = finding;
    kept.count = count;
  });
  store(finding, target);
}

void Recorder::store(const Finding& finding, const Target& target) {
  // A campaign's logbook comes first, since a missing case file is written again from it.
  if (on_finding) on_finding();
  const std::string text = format_case(
      update([&](const Summary& summary) { return saved_case_of(summary, finding, target); }),
      target);
  try {
    write_output_file(finding.file, text);
  } catch (const CannotTest& error) {
    note_problem(error.problem);
    update([&](Summary& summary) {
      with_same_signature(summary.findings, finding)->unsaved_case = text;
    });
  }
}

bool Recorder::fails_the_run(const Finding& finding) {
  return update(
      [&](const Summary& summary) { return streamcheck::fails_the_run(summary, finding); });
}

Summary Recorder::snapshot() {
  return update([](const Summary& summary) { return summary; });
}

}  // namespace streamcheck
