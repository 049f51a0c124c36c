#include "framework/engine/generate/aims.h"

#include <span>

#include "framework/evidence/runs.h"
#include "framework/model/cases/parameter.h"
#include "framework/schema/address.h"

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

// A line's first run comes after the read that it waits for, and before the one that it makes.
constexpr std::size_t reads_in_flight = 2;

// An earlier read that fails would end the statement before it came to the patch.
std::vector<Aims> sorts_near_the_patch(const std::vector<Aims>& sorts, const Run& run) {
  const std::set<std::size_t>& marks = run.reads_before_changed_lines;
  std::vector<Aims> later(sorts.size());
  Aims next_to_a_line;
  for (std::size_t sort = 0; sort < sorts.size() && !marks.empty(); ++sort) {
    for (const Aim& aim : sorts[sort]) {
      const std::size_t index = aim.read - run.reads.data();
      if (index + reads_in_flight >= *marks.begin()) later[sort].push_back(aim);
      const auto mark = marks.lower_bound(index);
      if (mark != marks.end() && *mark <= index + reads_in_flight) next_to_a_line.push_back(aim);
    }
  }
  return later + later + std::vector(sorts.size(), next_to_a_line);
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
  const auto is_empty = [](const Aims& aims) { return aims.empty(); };
  std::erase_if(sorts, is_empty);
  sorts += sorts_near_the_patch(sorts, run);
  std::erase_if(sorts, is_empty);
  return sorts;
}

bool may_end_it_before_the_patch(const Entry& fault, const Execution& execution) {
  const Run& run = execution.streamified.clean;
  if (!may_end_the_steps(fault)) return false;
  if (is_of_a_read(fault)) {
    const auto earlier = std::min(*run.reads_before_changed_lines.begin(), run.reads.size());
    const auto is_of_its_block = [&](const faults::Read& read) {
      return covers(read, fault, execution.relations);
    };
    return std::ranges::count_if(std::span(run.reads).first(earlier), is_of_its_block) >=
           fault.values.number("attempt");
  }
  return std::ranges::any_of(run.calls, [&](const faults::CallsAtPlace& place) {
    return place.site == row_of(fault).site && fault.values.word("place") == place.name.data() &&
           (place.first_after_a_line == 0 ||
            fault.values.number("call") < place.first_after_a_line);
  });
}

std::vector<TraceRecord> visits_before_the_patch(const Run& run) {
  constexpr std::size_t most_visits = 8;
  std::vector<TraceRecord> visits;
  auto mark = run.reads_before_changed_lines.begin();
  std::optional<TraceRecord> last;
  for (const TraceRecord& record : run.trace) {
    if (!is_visit(record) || record.relation < 0 || record.fork != 0 || record.by_worker ||
        record.block > max_block_number)
      continue;
    if (!last) visits.push_back(record);
    if (last && mark != run.reads_before_changed_lines.end() && *mark <= record.reads_before &&
        visits.size() < most_visits) {
      visits.push_back(*last);
      mark = run.reads_before_changed_lines.upper_bound(record.reads_before);
    }
    last = record;
  }
  return visits;
}

}  // namespace streamcheck
