#include "framework/engine/record/campaign.h"

#include <fmt/core.h>

#include "framework/engine/record/stored_patch.h"

namespace streamcheck {
namespace {

template <typename List>
void add_missing(List& list, const List& more) {
  for (const auto& item : more) {
    if (std::ranges::count(list, item) == 0) list.push_back(item);
  }
}

// A case that was never shrunk comes last.
auto size_of(const Finding& finding) {
  return std::tuple(finding.replays == 0, finding.description.size(), finding.file.filename());
}

void add_finding(std::vector<Finding>& findings, const Finding& finding) {
  Finding* same = with_same_signature(findings, finding);
  if (same == nullptr) return findings.push_back(finding);
  const Number count = same->count + finding.count;
  if (size_of(finding) < size_of(*same)) *same = finding;
  same->count = count;
}

void add_tally(Summary& total, const TargetTally& tally) {
  TargetTally& sum = tally_of(total, tally.name);
  sum += tally;
  if (!tally.sides_chosen) return;
  sum.sides_chosen = true;
  sum.sides = tally.sides;
  sum.skipped = tally.skipped;
}

std::pair<Number, double> progress_of(const Logbook& logbook) {
  return {logbook.summary.cases(), logbook.summary.seconds};
}

}  // namespace

std::string Logbook::file_name() const {
  return fmt::format("campaign-{}-{}.json", summary.seed, command);
}

bool absorb(Logbook& kept, Logbook other) {
  bool changed = progress_of(other) > progress_of(kept);
  if (changed) std::swap(kept, other);
  for (const Finding& finding : other.summary.findings) {
    if (with_same_signature(kept.summary.findings, finding) != nullptr) continue;
    kept.summary.findings.push_back(finding);
    if (!finding.failure.fixed)
      tally_of(kept.summary, finding.target).signatures.insert(finding.failure.signature);
    changed = true;
  }
  return changed;
}

std::vector<Logbook> merged(std::vector<Logbook> copies) {
  // The furthest copy that has a finding supplies it.
  std::multimap<std::pair<Number, double>, Logbook*, std::greater<>> furthest_first;
  for (Logbook& copy : copies) furthest_first.emplace(progress_of(copy), &copy);
  std::map<std::string, Logbook*> by_name;
  for (const auto& [progress, copy] : furthest_first) {
    const auto [kept, is_new] = by_name.emplace(copy->file_name(), copy);
    if (!is_new) absorb(*kept->second, *copy);
  }
  std::vector<Logbook> logbooks;
  for (const auto& [name, logbook] : by_name) logbooks.push_back(std::move(*logbook));
  return logbooks;
}

Summary combined(const std::vector<Logbook>& logbooks) {
  const Summary& first = logbooks.at(0).summary;
  Summary total{.server = first.server,
                .baseline = first.baseline,
                .install_arguments = first.install_arguments,
                .seed = first.seed,
                .patch = first.patch,
                .first_reached_seconds = first.first_reached_seconds};
  for (const Logbook& logbook : logbooks) {
    const Summary part = in_terms_of(first.patch, logbook.summary);
    total.seconds += part.seconds;
    total.corpus_cases += part.corpus_cases;
    add_missing(total.io_methods, part.io_methods);
    add_missing(total.uncovered_streams, part.uncovered_streams);
    add_missing(total.no_longer_reproduced, part.no_longer_reproduced);
    add_missing(total.notes, part.notes);
    add_missing(total.other_gaps, part.other_gaps);
    total.faults_left_out_under_io_uring.insert(part.faults_left_out_under_io_uring.begin(),
                                                part.faults_left_out_under_io_uring.end());
    for (const TargetTally& tally : part.targets) add_tally(total, tally);
    for (const Finding& finding : part.findings) add_finding(total.findings, finding);
    total.histories += part.histories;
  }
  return total;
}

void note_progress(Summary& summary) {
  constexpr std::size_t max_samples = 200;
  Number states = 0;
  for (const TargetTally& target : summary.targets) {
    for (const auto& [method, counts] : target.stream_states) states += std::ssize(counts);
  }
  summary.histories.resize(1);
  History& history = summary.histories.front();
  history.push_back({summary.seconds, summary.cases(), states});
  if (history.size() <= max_samples) return;

  std::size_t densest = 1;
  const auto gap_around = [&](std::size_t index) {
    return history[index + 1].seconds - history[index - 1].seconds;
  };
  for (std::size_t index = 2; index + 1 < history.size(); ++index) {
    if (gap_around(index) < gap_around(densest)) densest = index;
  }
  history.erase(history.begin() + static_cast<Number>(densest));
}

}  // namespace streamcheck
