#include "framework/model/verdicts/verdict.h"

#include <algorithm>

#include "framework/model/concatenation.h"

namespace streamcheck {

Violation violation_at(const TraceRecord& record, std::string detail, std::string message) {
  const char* subject =
      record.consumer == Consumer::unknown ? "" : consumer_names[static_cast<int>(record.consumer)];
  return {std::move(detail), std::move(message), subject, record.statement, record};
}

Verdict& Verdict::operator+=(const Verdict& part) {
  status = std::max(status, part.status);
  if (reason.empty()) reason = part.reason;
  if (status != not_applicable) reason.clear();
  violations += part.violations;
  excused.insert(part.excused.begin(), part.excused.end());
  unchecked.insert(part.unchecked.begin(), part.unchecked.end());
  noise.insert(part.noise.begin(), part.noise.end());
  return *this;
}

Verdict held() {
  return {Verdict::held};
}

Verdict violated(Violation violation) {
  return {.status = Verdict::violated, .violations = {std::move(violation)}};
}

Verdict held_unless(const std::optional<Violation>& violation) {
  return violation ? violated(*violation) : held();
}

Verdict not_applicable(std::string reason) {
  return {.reason = std::move(reason)};
}

Verdict excused(Excuse excuse) {
  const std::string difference = reason_of(excuse);
  return {.reason = difference, .excused = {difference}, .unchecked = {difference}};
}

Verdict unchecked(const std::string& reason) {
  return {.reason = reason, .unchecked = {reason}};
}

}  // namespace streamcheck
