#include "framework/engine/generate/aims.h"

#include "framework/evidence/runs.h"
#include "framework/model/cases/parameter.h"

namespace streamcheck {
namespace {

using BlockSet = std::set<std::pair<int, Number>>;  // relation and block, in the main fork

enum class Sort {
  first,
  middle,
  last,
  single,
  only_look_ahead,
  at_a_reset,
  other_fork,
  other_relation
};

BlockSet blocks_in_flight_at_a_reset(const Run& run) {
  BlockSet in_flight;
  for (const StreamTrace& stream : streams_of(run)) {
    BlockSet due;
    for (const TraceRecord& record : stream) {
      if (record.mark == Mark::ask) due.emplace(record.relation, record.block);
      if (record.mark == Mark::hand_over) due.erase({record.relation, record.block});
      if (record.mark != Mark::reset && record.mark != Mark::end) continue;
      if (record.ios_before > 0) in_flight.merge(due);
      due.clear();
    }
  }
  return in_flight;
}

Sort sort_of(const Aim& aim, const BlockSet& visited, const BlockSet& in_flight) {
  const faults::Read& read = *aim.read;
  if (read.fork != faults::Fork::main) return Sort::other_fork;
  if (in_flight.contains({read.relation, aim.block})) return Sort::at_a_reset;
  if (!visited.contains({read.relation, aim.block})) return Sort::only_look_ahead;
  if (read.relation != 0) return Sort::other_relation;
  if (aim.block == read.first_block) return aim.is_last() ? Sort::single : Sort::first;
  return aim.is_last() ? Sort::last : Sort::middle;
}

}  // namespace

std::vector<Aims> sorts_of_aims(const Run& run) {
  BlockSet visited;
  for (const TraceRecord& record : run.trace) {
    if (is_visit(record)) visited.emplace(record.relation, record.block);
  }
  const BlockSet in_flight = blocks_in_flight_at_a_reset(run);

  std::map<std::tuple<int, faults::Fork, Number>, Aims> by_block;
  for (const faults::Read& read : run.reads) {
    const Number end =
        read.by_exempt_process ? 0 : std::min<Number>(read.end_block, max_block_number);
    for (Number block = read.first_block; block < end; ++block) {
      Aims& attempts = by_block[{read.relation, read.fork, block}];
      if (std::ssize(attempts) < last_aimed_attempt)
        attempts.push_back({&read, block, std::ssize(attempts) + 1});
    }
  }
  std::vector<Aims> sorts(static_cast<int>(Sort::other_relation) + 1);
  for (const auto& [block, attempts] : by_block) {
    for (const Aim& aim : attempts)
      sorts[static_cast<int>(sort_of(aim, visited, in_flight))].push_back(aim);
  }
  std::erase_if(sorts, [](const Aims& aims) { return aims.empty(); });
  return sorts;
}

}  // namespace streamcheck
