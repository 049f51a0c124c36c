#include <fmt/core.h>

#include "framework/evidence/runs.h"
#include "properties/observations/observation.h"

namespace streamcheck::properties {
namespace {

struct BlockUse {
  int visits = 0;
  int visits_by_look_ahead = 0;  // from inside a callback
  int times_named = 0;
  int disk_reads = 0;
};

std::map<std::pair<int, std::uint32_t>, BlockUse> block_uses_in(const Run& run) {
  std::map<std::pair<int, std::uint32_t>, BlockUse> uses;
  for (const TraceRecord& record : run.trace) {
    if (record.relation == faults::no_relation || record.fork != 0 || record.block == no_block ||
        (record.mark != Mark::ask && !is_visit(record)))
      continue;
    BlockUse& use = uses[{record.relation, record.block}];
    if (record.mark != Mark::hand_over) ++use.times_named;
    if (is_visit(record)) ++(record.in_callback ? use.visits_by_look_ahead : use.visits);
  }
  for (const faults::Read& read : run.reads) {
    for (std::uint32_t block = read.first_block;
         read.fork == faults::Fork::main && block < read.end_block; ++block)
      ++uses[{read.relation, block}].disk_reads;
  }
  return uses;
}

}  // namespace

Observations reads_in(const Execution& execution, const Run& run, const Scope& scope) {
  Observation wanted{"skipped-block-read",
                     "the set of blocks that are visited or read",
                     {},
                     Agreement::subset,
                     Steadiness::of_work};
  Observation repeated{"block-read-again",
                       "the set of blocks that are read more often than they are asked for",
                       {},
                       Agreement::subset,
                       Steadiness::of_work};
  for (const auto& [place, use] : block_uses_in(run)) {
    const bool is_unexplained = use.disk_reads > use.times_named;
    const bool is_wanted = scope.is_legacy
                               ? use.visits + use.visits_by_look_ahead > 0 || is_unexplained
                               : use.visits > 0 || (is_unexplained && use.times_named == 0);
    const std::string block =
        fmt::format("block {} of {}", place.second, execution.relations.at(place.first));
    if (is_wanted) wanted.parts.push_back(block);
    // A loop may read in a way that the probe does not see, so any block of legacy's will do.
    if (is_unexplained && (scope.is_legacy || use.times_named > 0) &&
        place.first == execution.script.examined_relation)
      repeated.parts.push_back(block);
  }
  return {wanted, repeated};
}

}  // namespace streamcheck::properties
