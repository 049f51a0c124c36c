#include "properties/evidence/pacing.h"

#include <fmt/core.h>
#include "framework/evidence/runs.h"

namespace streamcheck::properties {

std::string longest_stretch_without(Pause pause, const Execution& execution, const Run& run) {
  const int relation = execution.script.examined_relation;
  std::map<std::uint32_t, Number> spare_pauses;  // by stream
  std::set<std::uint32_t> stretch;               // a block that is visited again adds no delay
  std::size_t longest = 0;
  for (const TraceRecord& record : run.trace) {
    if (!is_the_operations(record) || record.relation != relation) continue;
    Number& spare = spare_pauses[record.stream];
    if (record.mark == Mark::begin || record.mark == Mark::reset) spare = 1;
    if (record.mark == Mark::ask && has_paused(record, pause)) ++spare;
    if (!is_visit(record)) continue;
    if (has_paused(record, pause) || spare > 0) stretch.clear();
    if (!has_paused(record, pause) && spare > 0) --spare;
    stretch.insert(record.block);
    longest = std::max(longest, stretch.size());
  }
  return fmt::format("the most blocks of {} in a row without it\t{}",
                     execution.relations.at(relation), longest);
}

}  // namespace streamcheck::properties
