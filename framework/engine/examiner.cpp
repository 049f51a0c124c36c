#include "framework/engine/examiner.h"

#include "framework/engine/shrinker.h"
#include "framework/engine/tally.h"
#include "framework/engine/timeline.h"
#include "framework/model/case_file.h"
#include "framework/model/files.h"
#include "framework/model/stable_hash.h"

namespace streamcheck {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// A hang that has been confirmed needs no long wait for each smaller candidate.
constexpr auto hang_timeout_while_shrinking = 1s;

// Named after the case as it was found, so that no other run's case is overwritten.
std::filesystem::path file_name(const Finding& finding, const Target& target) {
  const std::uint64_t hash = stable_hash(format_case({finding.smallest, finding.failure}, target));
  return fmt::format("{}-{}-{:06x}.toml", target.name, finding.failure.property, hash >> 40U);
}

void save(const Finding& finding, const Target& target) {
  std::error_code reported_by_the_write;
  std::filesystem::create_directories(finding.file.parent_path(), reported_by_the_write);
  write_file_atomically(finding.file, format_case({finding.smallest, finding.failure}, target));
}

}  // namespace

Examined Examiner::try_case(const Case& tested, const Target& target) {
  const std::optional<Sides> sides = testbed_.sides_of(target, runner_);
  if (!sides) return {};
  Examined examined{runner_.run(tested, target, *sides)};
  if (!examined.trial) return examined;
  examined.judgement = judge(*examined.trial, testbed_.options().properties);
  // Such a bug may have corrupted the backend, and the next case would get the blame.
  if (testbed_.known_bugs().claim_failures(*examined.trial, examined.judgement))
    runner_.tested_rig().discard();
  return examined;
}

Finding Examiner::finding_of(const Failure& failure, const Case& tested, const Target& target) {
  return {target.name, failure,
          tested,      describe_case(tested, target),
          {},          testbed_.known_bugs().with_signature(failure.signature)};
}

void Examiner::stop_if_it_fails_the_run(const Finding& finding) {
  const bool fails =
      testbed_.ledger().update([&](const Summary& summary) { return summary.fails(finding); });
  if (fails && testbed_.options().fail_fast) testbed_.stop();
}

Examined Examiner::examine_generated(const Case& tested, const Target& target) {
  const auto started = Clock::now();
  Examined examined = try_case(tested, target);
  TargetTally tally = tally_case(examined.trial, examined.judgement);
  tally.seconds = std::chrono::duration<double>(Clock::now() - started).count();
  testbed_.ledger().update([&](Summary& summary) { tally_of(summary, target.name) += tally; });

  pursue(examined.judgement, tested, target);
  return examined;
}

void Examiner::pursue(const Judgement& judgement, const Case& tested, const Target& target) {
  std::vector<Finding> fresh;
  for (const Failure& failure : judgement.failures) {
    Finding finding = finding_of(failure, tested, target);
    finding.file = testbed_.options().out / file_name(finding, target);
    if (!testbed_.ledger().count(finding)) continue;
    if (testbed_.on_finding) testbed_.on_finding();
    save(finding, target);
    stop_if_it_fails_the_run(finding);
    fresh.push_back(std::move(finding));
  }
  for (Finding& finding : fresh) shrink_and_confirm(std::move(finding), target);
}

void Examiner::shrink_and_confirm(Finding finding, const Target& target) {
  const std::string signature = finding.failure.signature;
  const auto still_fails = [&](const Case& candidate) {
    const Examined examined = try_case(candidate, target);
    const Failure* same = examined.judgement.with_signature(signature);
    if (same == nullptr) return false;
    finding.failure = *same;
    if (testbed_.is_campaign()) finding.timeline = excerpt_of(timeline_of(*examined.trial, same));
    return true;
  };

  Rig& rig = runner_.tested_rig();
  const bool hangs = signature.ends_with("/hang");
  const auto usual_timeout = rig.hang_timeout;
  const auto short_timeout = hangs ? hang_timeout_while_shrinking : usual_timeout;
  const Finding found = finding;
  rig.hang_timeout = short_timeout;
  finding.smallest =
      shrink(found.smallest, schema_of(target), still_fails, Clock::now() + testbed_.shrink_time);
  if (hangs && finding.smallest != found.smallest) {
    // Under the short wait, a case that is only slow passes for a hang.
    rig.hang_timeout = usual_timeout;
    if (!still_fails(finding.smallest)) finding = found;
    rig.hang_timeout = short_timeout;
  }
  finding.description = describe_case(finding.smallest, target);
  save(finding, target);
  testbed_.ledger().amend(finding);

  for (; finding.replays < testbed_.options().confirming_replays; ++finding.replays) {
    finding.replays_failed += still_fails(finding.smallest) ? 1 : 0;
  }
  rig.hang_timeout = usual_timeout;
  testbed_.ledger().amend(finding);
  if (testbed_.on_finding) testbed_.on_finding();
}

Examined Examiner::examine_saved(const SavedCase& saved, const Target& target, bool from_corpus) {
  if (!testbed_.sides_of(target, runner_)) return {};
  Examined examined = try_case(saved.tested, target);
  if (testbed_.is_campaign()) {
    // Its folder must stand alone, so it gets its own copy.
    pursue(examined.judgement, saved.tested, target);
  } else {
    for (const Failure& failure : examined.judgement.failures) {
      Finding finding = finding_of(failure, saved.tested, target);
      finding.file = saved.file;
      testbed_.ledger().count(finding);
      stop_if_it_fails_the_run(finding);
    }
  }

  const auto reproduces = [&](const std::string& signature) {
    return examined.judgement.with_signature(signature) != nullptr;
  };
  const bool is_gone = saved.known && testbed_.known_bugs().must_reproduce(*saved.known) &&
                       std::ranges::none_of(saved.known->signatures, reproduces);
  const TargetTally tally = tally_case(examined.trial, examined.judgement);
  testbed_.ledger().update([&](Summary& summary) {
    if (is_gone) summary.no_longer_reproduced.push_back(saved.file);
    if (from_corpus) {
      ++summary.corpus_cases;
    } else {
      tally_of(summary, target.name) += tally;
    }
  });
  return examined;
}

}  // namespace streamcheck
