#include "framework/engine/record/measures.h"
#include "framework/evidence/runs.h"

namespace streamcheck {
namespace {

std::map<std::string, double> measures_of(const Run& run) {
  std::map<std::string, double> measures{
      {"reads", run.reads.size()},
      {"advised-reads", 0},
      {"peak-pins", run.shared_pool.peak_pins + run.local_pool.peak_pins},
      {"blocks-left-cached", 0},
      {"block-visits", 0},
      {"peak-blocks-asked-ahead", 0},
      {"map-visits", run.effects.map_visits},
      {"visits-of-other-relations", run.effects.other_visits}};
  double blocks = 0;
  for (const faults::Read& read : run.reads) blocks += read.end_block - read.first_block;
  for (const RelationState& relation : run.relations)
    measures["blocks-left-cached"] += relation.newly_cached;
  std::map<std::uint32_t, double> named_ahead;  // by stream
  double started = 0;
  double in_flight = 0;
  for (const TraceRecord& record : run.trace) {
    if (record.relation == faults::no_relation) continue;
    if (record.mark == Mark::ask && record.block != no_block) ++named_ahead[record.stream];
    if (record.mark == Mark::reset) named_ahead[record.stream] = 0;
    if (record.mark == Mark::hand_over)
      measures["peak-blocks-asked-ahead"] =
          std::max(measures["peak-blocks-asked-ahead"], --named_ahead[record.stream]);
    if (is_visit(record)) ++measures["block-visits"];
    if (record.mark != Mark::read || !record.needs_wait) continue;
    if (record.advised) ++measures["advised-reads"];
    ++started;
    in_flight += record.synchronous && !record.advised ? 1 : record.ios;
  }
  if (run.reads.empty()) return measures;
  measures["blocks-per-read"] = blocks / static_cast<double>(run.reads.size());
  measures["reads-in-flight"] = started > 0 ? in_flight / started : 1;
  return measures;
}

}  // namespace

Profile profile_of(const Execution& execution) {
  const Run& run = execution.streamified.clean;
  if (!completed(execution.legacy.clean) || !completed(run) || execution.tested.eager) return {};
  const std::map<std::string, double> of_legacy = measures_of(execution.legacy.clean);
  Profile profile;
  for (const auto& [name, value] : measures_of(run)) {
    const auto legacy = of_legacy.find(name);
    if (legacy == of_legacy.end()) continue;
    profile[name] = {1, legacy->second, value, value > legacy->second ? 1 : 0,
                     value < legacy->second ? 1 : 0};
  }
  return profile;
}

}  // namespace streamcheck
