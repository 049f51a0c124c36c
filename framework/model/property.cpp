#include "framework/model/property.h"

namespace streamcheck {

Violation violation_at(const TraceRecord& record, std::string detail, std::string message) {
  const char* subject =
      record.consumer == Consumer::unknown ? "" : consumer_names[static_cast<int>(record.consumer)];
  return {std::move(detail), std::move(message), subject, record.statement, record};
}

}  // namespace streamcheck
