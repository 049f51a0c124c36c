#include "framework/model/verdicts/circumstance.h"

#include "framework/model/names.h"
#include "framework/model/outcomes/outcome.h"

namespace streamcheck {

const std::vector<Circumstance>& all_circumstances() {
  static const std::vector<Circumstance> all{
      {"pin-limit-of-zero",
       [](const StreamTrace& stream) { return stream.front().pin_limit == 0; }},
      {"changed-combine-limit", [](const StreamTrace& stream) {
         return std::ranges::count(stream, stream.front().combine_limit,
                                   &TraceRecord::combine_limit) < std::ssize(stream);
       }}};
  return all;
}

bool is_under(const Execution& execution, const std::string& circumstance) {
  const auto holds = find_named(all_circumstances(), circumstance)->holds;
  for (const Run* run : runs_of(execution.streamified)) {
    for (const StreamTrace& stream : streams_of(*run)) {
      if (stream.front().mark == Mark::begin && holds(stream)) return true;
    }
  }
  return false;
}

}  // namespace streamcheck
