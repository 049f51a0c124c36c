#include "framework/engine/judge/judge.h"

#include "framework/model/names.h"

namespace streamcheck {
namespace {

void add_verdict(Judgement& judgement, const Property& property, Verdict verdict,
                 const std::string& subject) {
  for (const Violation& violation : verdict.violations) {
    const std::string signature = (violation.subject.empty() ? subject : violation.subject) + "/" +
                                  property.name + "/" + violation.detail;
    if (judgement.with_signature(signature) != nullptr) continue;
    judgement.failures.push_back({property.name, signature, violation.message, violation.step,
                                  violation.breach, violation.wrong_value});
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

// The baseline's outcome is judged as if it were that of the build under test.
void mark_shared(Judgement& judgement, Execution execution, const Properties& properties) {
  execution.streamified = execution.legacy;
  const Judgement of_baseline = verdicts_on(execution, properties);
  for (Failure& failure : judgement.failures) {
    const Failure* same = of_baseline.with_signature(failure.signature);
    failure.shared = same != nullptr && same->wrong_value == failure.wrong_value;
  }
}

}  // namespace

Judgement Judge::of_case(const Execution& execution) const {
  Judgement judgement = verdicts_on(execution, properties);
  known_bugs.claim_failures(execution, judgement);
  known_bugs.recognise(judgement);
  if (execution.sides.legacy_by == LegacyBy::baseline && !judgement.failures.empty())
    mark_shared(judgement, execution, properties);
  return judgement;
}

Judgement Judge::of_unfit_case() const {
  Judgement judgement;
  for (const Property& property : properties)
    judgement.verdicts[property.name] = excused("the fixture does not fit in the pool");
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
