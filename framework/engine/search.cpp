#include "framework/engine/search.h"

#include "framework/engine/coverage.h"
#include "framework/engine/rehearsal.h"
#include "framework/engine/sweep.h"
#include "framework/model/stable_hash.h"
#include "framework/server/interruption.h"

namespace streamcheck {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t max_kept_cases = 60;
// Charged when a batch is handed out, so that two workers don't both take the poorest lane.
constexpr double advance_seconds = 0.2;

}  // namespace

Search::Search(Testbed& testbed, const std::vector<const Target*>& targets, SearchOptions options,
               SearchPositions start)
    : testbed_(testbed), options_(std::move(options)) {
  for (const Target* target : targets) {
    lanes_.push_back({target, Generator(*target, options_.seed, options_.io_methods),
                      std::move(start[target->name])});
  }
}

bool Search::out_of_time() const {
  return options_.time && Clock::now() - started_ >= *options_.time;
}

std::optional<Case> Search::parent_for(const Lane& lane, Number index) const {
  const auto& kept = lane.position.kept;
  const Number round = index / std::ssize(options_.io_methods);
  if (!options_.guided || kept.empty() || round % 4 != 3) return std::nullopt;
  return std::next(kept.begin(),
                   static_cast<Number>(stable_hash(std::to_string(index)) % kept.size()))
      ->second;
}

std::vector<Case> Search::cases_of(const Batch& batch, Number example_blocks) const {
  // Shards take turns by whole rounds of I/O methods, so that each of them runs every method.
  const Number methods = std::ssize(options_.io_methods);
  const Number round = batch.index / methods * options_.shard.count + options_.shard.index - 1;
  const Number index = round * methods + batch.index % methods;

  const Generator& generator = batch.lane->generator;
  std::vector<Case> cases = batch.parent
                                ? generator.variations(*batch.parent, index, example_blocks)
                                : generator.batch(index, example_blocks);
  for (Case& tested : cases) tested.mutant = options_.mutant;
  return cases;
}

bool Search::is_within_cases(const Lane& lane, Number batch, Number place) const {
  return !options_.cases || batch * lane.generator.batch_size() + place < *options_.cases;
}

std::optional<Number> Search::next_index(const Lane& lane) const {
  for (const auto& [index, done] : lane.position.unfinished) {
    if (!lane.running.contains(index) && is_within_cases(lane, index, done)) return index;
  }
  const Number fresh = lane.position.batches;
  return is_within_cases(lane, fresh, 0) ? std::optional(fresh) : std::nullopt;
}

std::optional<Search::Batch> Search::next_batch() {
  const std::lock_guard lock(mutex_);
  Lane* poorest = nullptr;
  for (Lane& lane : lanes_) {
    const bool done = lane.skipped || !next_index(lane) || (lane.started && out_of_time());
    if (!done && (poorest == nullptr || lane.seconds * poorest->target->share_of_time <
                                            poorest->seconds * lane.target->share_of_time))
      poorest = &lane;
  }
  if (poorest == nullptr || testbed_.stopping()) return std::nullopt;

  const Number index = *next_index(*poorest);
  poorest->position.batches = std::max(poorest->position.batches, index + 1);
  poorest->running.insert(index);
  poorest->seconds += advance_seconds;
  return Batch{poorest, index, poorest->position.unfinished[index], parent_for(*poorest, index),
               !std::exchange(poorest->started, true)};
}

void Search::keep_if_new(Lane& lane, const Examined& examined) {
  if (!options_.guided || !examined.trial || !examined.judgement.failures.empty()) return;
  const std::string mix =
      examined.trial->tested.io_method + " " + stream_states_of(*examined.trial).to_string();
  const std::lock_guard lock(mutex_);
  if (lane.position.kept.size() < max_kept_cases)
    lane.position.kept.emplace(mix, examined.trial->tested);
}

void Search::run_batch(const Batch& batch, Examiner& examiner, Number example_blocks) {
  Lane& lane = *batch.lane;
  const Target& target = *lane.target;
  const auto must_stop = [&] {
    stop_if_interrupted();
    return testbed_.stopping() || out_of_time();
  };
  // However short the time, no target passes without a case.
  bool owes_a_case = batch.is_first;
  const std::vector<Case> cases = cases_of(batch, example_blocks);
  for (Number place = batch.cases_done; place < std::ssize(cases); ++place) {
    if (!is_within_cases(lane, batch.index, place)) return;
    if (!std::exchange(owes_a_case, false) && must_stop()) return;
    const Examined examined = examiner.examine_generated(cases[place], target);
    keep_if_new(lane, examined);
    if (options_.sweep && examined.trial) sweep(examiner, *examined.trial, target, must_stop);
    const std::lock_guard lock(mutex_);
    lane.position.unfinished[batch.index] = place + 1;
  }
  const std::lock_guard lock(mutex_);
  lane.position.unfinished.erase(batch.index);
}

void Search::work(Runner& runner) {
  Examiner examiner(testbed_, runner);
  while (const std::optional<Batch> batch = next_batch()) {
    Lane& lane = *batch->lane;
    const Calibration& calibration = testbed_.calibration_of(*lane.target, runner);
    if (batch->is_first) try_events(runner.tested_rig(), *lane.target);
    const auto started = Clock::now();
    if (calibration.skipped.empty()) run_batch(*batch, examiner, calibration.example_blocks);

    const std::lock_guard lock(mutex_);
    lane.running.erase(batch->index);
    lane.skipped = !calibration.skipped.empty();
    lane.seconds += std::chrono::duration<double>(Clock::now() - started).count();
    if (!batch->is_first) lane.seconds -= advance_seconds;
  }
}

SearchPositions Search::positions() {
  const std::lock_guard lock(mutex_);
  SearchPositions positions;
  for (const Lane& lane : lanes_) positions[lane.target->name] = lane.position;
  return positions;
}

}  // namespace streamcheck
