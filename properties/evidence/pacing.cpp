#include "properties/evidence/pacing.h"

#include <fmt/core.h>
#include "framework/evidence/runs.h"

namespace streamcheck::properties {

Rows stretches_without(Pause pause, const Execution& execution, const Run& run) {
  const int relation = execution.script.examined_relation;
  std::map<std::uint32_t, Number> spare_pauses;  // by stream
  std::set<std::uint32_t> stretch;               // a block that is visited again adds no delay
  std::uint32_t first = 0;
  std::map<std::uint32_t, std::size_t> lengths;  // of those without a stream, by their first blocks
  std::size_t longest = 0;
  for (const TraceRecord& record : run.trace) {
    if (!is_the_operations(record) || record.relation != relation) continue;
    Number& spare = spare_pauses[record.stream];
    if (record.mark == Mark::begin || record.mark == Mark::reset) spare = 1;
    if (record.mark == Mark::ask && has_paused(record, pause)) ++spare;
    if (!is_visit(record)) continue;
    if (has_paused(record, pause) || spare > 0) stretch.clear();
    if (!has_paused(record, pause) && spare > 0) --spare;
    if (stretch.empty()) first = record.block;
    if (record.stream != 0) first = no_block;
    stretch.insert(record.block);
    if (stretch.size() > 1 && first != no_block)
      lengths[first] = std::max(lengths[first], stretch.size());
    longest = std::max(longest, stretch.size());
  }
  const std::string& name = execution.relations.at(relation);
  Rows parts{fmt::format("the most blocks of {} in a row without it\t{}", name, longest)};
  // A longer one elsewhere would hide a loop that has lost its pause.
  for (const auto& [block, length] : lengths)
    parts.push_back(
        fmt::format("the number of blocks in a row without it, from block {} of {} on,\t{}", block,
                    name, length));
  return parts;
}

}  // namespace streamcheck::properties
