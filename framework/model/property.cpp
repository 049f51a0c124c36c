#include "framework/model/property.h"

namespace streamcheck {

std::vector<StreamTrace> streams_of(const Run& run) {
  std::map<std::uint32_t, std::size_t> position_by_id;
  std::vector<StreamTrace> streams;
  for (const TraceRecord& record : run.trace) {
    if (record.stream == 0) continue;
    const auto [position, is_new] = position_by_id.emplace(record.stream, streams.size());
    if (is_new) streams.emplace_back();
    streams[position->second].push_back(record);
  }
  return streams;
}

Violation violation_at(const TraceRecord& record, std::string detail, std::string message) {
  return {std::move(detail), std::move(message), subject_of(record), record.statement, record};
}

std::string subject_of(const TraceRecord& record) {
  return record.consumer == Consumer::unknown ? ""
                                              : consumer_names[static_cast<int>(record.consumer)];
}

}  // namespace streamcheck
