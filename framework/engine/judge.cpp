#include "framework/engine/judge.h"

namespace streamcheck {
namespace {

void add(Judgement& judgement, const Property& property, const Verdict& verdict,
         const std::string& subject) {
  for (const Violation& violation : verdict.violations) {
    const std::string signature = (violation.subject.empty() ? subject : violation.subject) + "/" +
                                  property.name + "/" + violation.detail;
    if (judgement.with_signature(signature) != nullptr) continue;
    judgement.failures.push_back(
        {property.name, signature, violation.message, violation.step, violation.breach});
  }
  judgement.excused.insert(verdict.excused.begin(), verdict.excused.end());
}

template <typename Part, typename Evidence>
Judgement judge_by(Part Property::*part, const Evidence& evidence, const Properties& properties,
                   const std::string& subject) {
  Judgement judgement;
  for (const Property& property : properties) {
    Verdict verdict;
    if (property.*part != nullptr) (property.*part)(evidence, verdict);
    add(judgement, property, verdict, subject);
  }
  return judgement;
}

}  // namespace

const Failure* Judgement::with_signature(const std::string& signature) const {
  const auto found = std::ranges::find(failures, signature, &Failure::signature);
  return found == failures.end() ? nullptr : &*found;
}

Judgement judge(const Trial& trial, const Properties& properties) {
  std::vector<StreamTrace> streams;
  for (const Run* run : runs_of(trial.streamified)) streams += streams_of(*run);

  Judgement judgement;
  for (const Property& property : properties) {
    Verdict verdict;
    if (property.judge_stream != nullptr) {
      for (const StreamTrace& stream : streams) property.judge_stream(stream, verdict);
    }
    if (property.judge != nullptr) property.judge(trial, verdict);
    add(judgement, property, verdict, trial.tested.target);
  }
  return judgement;
}

Judgement judge_stream(const StreamTrace& stream, const Properties& properties,
                       const std::string& subject) {
  return judge_by(&Property::judge_stream, stream, properties, subject);
}

Judgement judge_health(const Run& run, const Properties& properties, const std::string& subject) {
  return judge_by(&Property::judge_health, run, properties, subject);
}

}  // namespace streamcheck
