#include "framework/engine/search.h"

#include "framework/engine/coverage.h"
#include "framework/engine/sweep.h"
#include "framework/model/files.h"
#include "framework/server/interruption.h"

namespace streamcheck {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t max_kept_cases = 200;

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

std::vector<Case> Search::cases_of(const Lane& lane, Number index) const {
  // Shards take turns by whole rounds of I/O methods, so that each of them runs every method.
  const Number methods = std::ssize(options_.io_methods);
  const Number round = index / methods;
  const Number own_index =
      (round * options_.shard.count + options_.shard.index - 1) * methods + index % methods;

  const auto& kept = lane.position.kept;
  if (!options_.guided || kept.empty() || round % 4 != 3) return lane.generator.batch(own_index);
  const auto parent = std::next(
      kept.begin(), static_cast<Number>(stable_hash(std::to_string(index)) % kept.size()));
  return lane.generator.variations(parent->second, own_index);
}

std::optional<Search::Batch> Search::next_batch() {
  const std::lock_guard lock(mutex_);
  Lane* poorest = nullptr;
  for (Lane& lane : lanes_) {
    const bool done = lane.skipped || (options_.cases && lane.position.cases >= *options_.cases) ||
                      (lane.started && out_of_time());
    if (!done && (poorest == nullptr || lane.seconds < poorest->seconds)) poorest = &lane;
  }
  if (poorest == nullptr || testbed_.stopping()) return std::nullopt;

  SearchPosition& position = poorest->position;
  Batch batch{poorest, cases_of(*poorest, position.batches++),
              !std::exchange(poorest->started, true)};
  if (options_.cases)
    batch.cases.resize(std::min(std::ssize(batch.cases), *options_.cases - position.cases));
  for (Case& tested : batch.cases) tested.mutant = options_.mutant;
  position.cases += std::ssize(batch.cases);
  poorest->seconds += advance_seconds;
  return batch;
}

void Search::keep_if_new(Lane& lane, const Examined& examined) {
  if (!options_.guided || !examined.trial || !examined.judgement.failures.empty()) return;
  const std::string mix =
      examined.trial->tested.io_method + " " + stream_states_of(*examined.trial).to_string();
  const std::lock_guard lock(mutex_);
  if (lane.position.kept.size() < max_kept_cases)
    lane.position.kept.emplace(mix, examined.trial->tested);
}

void Search::run_batch(const Batch& batch, Examiner& examiner) {
  const Target& target = *batch.lane->target;
  const auto must_stop = [&] {
    stop_if_interrupted();
    return testbed_.stopping() || out_of_time();
  };
  for (const Case& tested : batch.cases) {
    // However short the time, no target passes without a case.
    if (must_stop() && !(batch.is_first && &tested == &batch.cases.front())) return;
    const Examined examined = examiner.examine_generated(tested, target);
    keep_if_new(*batch.lane, examined);
    if (options_.sweep && examined.trial) sweep(examiner, *examined.trial, target, must_stop);
  }
}

void Search::work(Runner& runner) {
  Examiner examiner(testbed_, runner);
  while (const std::optional<Batch> batch = next_batch()) {
    const bool skipped = !testbed_.sides_of(*batch->lane->target, runner);
    const auto started = Clock::now();
    if (!skipped) run_batch(*batch, examiner);
    const std::lock_guard lock(mutex_);
    batch->lane->skipped = skipped;
    batch->lane->seconds += std::chrono::duration<double>(Clock::now() - started).count();
    if (!batch->is_first) batch->lane->seconds -= advance_seconds;
  }
}

SearchPositions Search::positions() {
  const std::lock_guard lock(mutex_);
  SearchPositions positions;
  for (const Lane& lane : lanes_) positions[lane.target->name] = lane.position;
  return positions;
}

}  // namespace streamcheck
