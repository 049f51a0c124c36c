#include "framework/engine/judge/judge.h"

#include <sstream>
#include <utility>

#include "framework/engine/judge/changes.h"
#include "framework/engine/judge/predicted_rows.h"
#include "framework/evidence/runs.h"
#include "framework/model/names.h"

namespace streamcheck {
namespace {

// A file's name has object ids, which differ between clusters.
std::string without_file_names(const std::string& message) {
  std::istringstream words(message);
  std::string rest;
  for (std::string word; words >> word;)
    rest += word.find('/') == std::string::npos ? word + " " : "";
  return rest;
}

void add_verdict(Judgement& judgement, const Property& property, Verdict verdict,
                 const std::string& subject) {
  for (const Violation& violation : verdict.violations) {
    const std::string signature = (violation.subject.empty() ? subject : violation.subject) + "/" +
                                  property.name + "/" + violation.detail;
    auto same = std::ranges::find(judgement.failures, signature, &Failure::signature);
    if (same == judgement.failures.end()) {
      same = judgement.failures.insert(
          same, {property.name, signature, violation.message, violation.step, violation.breach});
    }
    same->wrong_values.insert(violation.wrong_value.empty() ? without_file_names(violation.message)
                                                            : violation.wrong_value);
    same->is_a_difference |= violation.is_a_difference;
    same->is_of_rows |= violation.is_of_rows;
    same->follows_look_ahead |= violation.follows_look_ahead;
  }
  judgement.verdicts[property.name] = std::move(verdict);
}

template <typename Part, typename Evidence>
Judgement judge_by(Part Property::*part, const Evidence& evidence, const Judge& judge,
                   const std::string& subject) {
  Judgement judgement;
  for (const Property& property : judge.properties) {
    if (property.*part != nullptr)
      add_verdict(judgement, property, (property.*part)(evidence), subject);
  }
  judge.known_bugs.recognise(judgement);
  return judgement;
}

// Any stream can break the contract, but one on a catalog, or under a simulated reader, does not
// show that the path keeps it.
Verdict verdict_on_streams(const Property& property, const std::vector<StreamTrace>& streams) {
  Verdict verdict;
  for (const StreamTrace& stream : streams) {
    const Verdict part = property.judge_stream(stream);
    const bool is_under_test =
        stream.front().relation != faults::no_relation && !stream.front().simulated;
    if (is_under_test || part.status == Verdict::violated) verdict += part;
  }
  return verdict += not_applicable("no real stream read the target's relations");
}

Judgement verdicts_on(const Execution& execution, const Properties& properties) {
  std::vector<StreamTrace> streams;
  for (const Run* run : runs_of(execution.streamified)) {
    if (run != &execution.streamified.clean || !execution.reuses_clean_runs)
      streams += streams_of(*run);
  }

  Judgement judgement;
  for (const Property& property : properties) {
    if (execution.reuses_clean_runs && property.judges_clean_runs_only) continue;
    Verdict verdict;
    if (property.judge_stream != nullptr) verdict += verdict_on_streams(property, streams);
    if (property.judge != nullptr) verdict += property.judge(execution);
    add_verdict(judgement, property, std::move(verdict), execution.tested.target);
  }
  return judgement;
}

// One slip changes rows, pages and counters at once. The properties come in the order of what a
// reader would want to be told.
void keep_the_first_difference(Judgement& judgement) {
  bool has_one = false;
  std::erase_if(judgement.failures, [&](const Failure& failure) {
    const bool is_an_echo = failure.is_a_difference && std::exchange(has_one, true);
    if (is_an_echo) judgement.echoes.insert(failure.signature);
    return is_an_echo;
  });
}

// The baseline's outcome is judged as if it were that of the build under test.
void mark_shared(Judgement& judgement, Execution execution, const Properties& properties) {
  execution.streamified = execution.legacy;
  mark_unchanged(judgement, verdicts_on(execution, properties));
}

}  // namespace

Judgement Judge::of_case(const Execution& as_it_ran) const {
  const std::optional<MendedExecution> mended = with_predicted_rows_mended(as_it_ran, known_bugs);
  const Execution& execution = mended ? mended->execution : as_it_ran;
  Judgement judgement = verdicts_on(execution, properties);
  if (execution.sides.legacy_by == LegacyBy::baseline && !judgement.failures.empty())
    mark_shared(judgement, execution, properties);
  keep_the_first_difference(judgement);
  known_bugs.claim_failures(execution, judgement);
  if (mended) judgement.failures += mended->failures;
  for (Failure& failure : judgement.failures)
    failure.follows_look_ahead |= !execution.tested.schedule.empty();
  known_bugs.recognise(judgement);
  return judgement;
}

Judgement Judge::of_unfit_case() const {
  Judgement judgement;
  for (const Property& property : properties)
    judgement.verdicts[property.name] = excused(Excuse::small_pool);
  return judgement;
}

Judgement Judge::of_example(const Target& target, const SideChoice& choice) const {
  Judgement judgement;
  const Property* property = find_named(properties, "expected-result");
  if (property == nullptr || !choice.unsteady_error) return judgement;
  const std::string& message = choice.unsteady_error->message;
  add_verdict(
      judgement, *property,
      violated({"error-comes-and-goes-" + stable_title(message),
                "the largest case fails with \"" + message + "\", and in another run succeeds"}),
      target.name);
  return judgement;
}

std::set<std::string> Judge::properties_due(const Target& target, const SideChoice& choice) const {
  std::set<std::string> names;
  for (const Property& property : properties) {
    if (property.is_due == nullptr || property.is_due(target, choice)) names.insert(property.name);
  }
  return names;
}

Judgement Judge::of_stream(const StreamTrace& stream, const std::string& subject) const {
  return judge_by(&Property::judge_stream, stream, *this, subject);
}

Judgement Judge::of_health(const Run& run, const std::string& subject) const {
  return judge_by(&Property::judge_health, run, *this, subject);
}

}  // namespace streamcheck
