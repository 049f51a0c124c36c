#include "properties/evidence/side_effects.h"

namespace streamcheck::properties {
namespace {

bool is_the_operations(const TraceRecord& record) {
  return record.actor == 0 && !record.by_worker && record.relation != faults::no_relation;
}

}  // namespace

Pacing pacing_of(const Run& run, int relation, Pause pause) {
  Pacing pacing;
  std::map<std::uint32_t, Number> spare_pauses;  // by stream
  for (const TraceRecord& record : run.trace) {
    if (!is_the_operations(record) || record.relation != relation) continue;
    const bool has_paused =
        pause == Pause::delay_point ? record.passed_a_delay_point : record.checked_for_interrupts;
    Number& spare = spare_pauses[record.stream];
    if (record.mark == Mark::begin || record.mark == Mark::reset) spare = 1;
    if (record.mark == Mark::ask && has_paused) ++spare;
    if (!is_visit(record)) continue;
    ++pacing.blocks;
    if (has_paused) continue;
    if (spare > 0) {
      --spare;
    } else {
      ++pacing.unpaused;
      pacing.streamed_unpaused += record.mark == Mark::hand_over ? 1 : 0;
    }
  }
  return pacing;
}

RingChoices ring_choices_of(const Run& run, int relation) {
  RingChoices choices;
  // current-strategy reports these, and they do not show what the consumer chose.
  std::set<RingChoices::key_type> wrong;
  std::map<std::pair<std::uint32_t, std::uint32_t>, const TraceRecord*> last_reads;
  for (const TraceRecord& record : run.trace) {
    if (!is_the_operations(record) || record.relation != relation || record.temporary) continue;
    if (record.mark == Mark::read) {
      for (int offset = 0; offset < record.count; ++offset)
        last_reads[{record.stream, record.block + offset}] = &record;
    }
    if (!is_visit(record)) continue;
    const TraceRecord* read =
        record.mark == Mark::visit ? &record : last_reads[{record.stream, record.block}];
    if (read == nullptr) continue;
    choices[{record.statement, record.block}].insert(read->ring_blocks > 0);
    if (read->strategy_use != StrategyUse::current) wrong.emplace(record.statement, record.block);
  }
  for (const auto& place : wrong) choices.erase(place);
  return choices;
}

ReadBounds read_bounds_of(const Run& run) {
  ReadBounds bounds;
  std::set<std::pair<int, std::uint32_t>> awaited;
  for (const TraceRecord& record : run.trace) {
    if (!is_the_operations(record) || record.mark != Mark::read || !record.needs_wait) continue;
    bounds.most += record.count;
    for (int offset = 0; offset < record.count; ++offset)
      awaited.emplace(record.relation, record.block + offset);
  }
  for (const TraceRecord& record : run.trace) {
    if (record.mark == Mark::visit) awaited.erase({record.relation, record.block});
  }
  for (const faults::Read& read : run.reads) {
    if (read.fork != faults::Fork::main) continue;
    for (std::uint32_t block = read.first_block; block < read.end_block; ++block)
      bounds.least += static_cast<Number>(awaited.erase({read.relation, block}));
  }
  return bounds;
}

}  // namespace streamcheck::properties
