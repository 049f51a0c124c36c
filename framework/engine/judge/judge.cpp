#include "framework/engine/judge/judge.h"

namespace streamcheck {
namespace {

void add_verdict(Judgement& judgement, const Property& property, Verdict verdict,
                 const std::string& subject) {
  for (const Violation& violation : verdict.violations) {
    const std::string signature = (violation.subject.empty() ? subject : violation.subject) + "/" +
                                  property.name + "/" + violation.detail;
    if (judgement.with_signature(signature) != nullptr) continue;
    judgement.failures.push_back(
        {property.name, signature, violation.message, violation.step, violation.breach});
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

}  // namespace

Judgement Judge::of_case(const Execution& execution) const {
  std::vector<StreamTrace> streams;
  for (const Run* run : runs_of(execution.streamified)) streams += streams_of(*run);

  Judgement judgement;
  for (const Property& property : properties) {
    Verdict verdict;
    if (property.judge_stream != nullptr) verdict += verdict_on_streams(property, streams);
    if (property.judge != nullptr) verdict += property.judge(execution);
    add_verdict(judgement, property, std::move(verdict), execution.tested.target);
  }
  known_bugs.claim_failures(execution, judgement);
  known_bugs.recognise(judgement);
  return judgement;
}

Judgement Judge::of_stream(const StreamTrace& stream, const std::string& subject) const {
  return judge_by(&Property::judge_stream, stream, *this, subject);
}

Judgement Judge::of_health(const Run& run, const std::string& subject) const {
  return judge_by(&Property::judge_health, run, *this, subject);
}

}  // namespace streamcheck
