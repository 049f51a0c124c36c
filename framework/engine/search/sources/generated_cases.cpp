#include "framework/engine/search/sources/generated_cases.h"

#include <utility>

#include "framework/model/outcomes/stream_states.h"
#include "framework/model/stable_hash.h"

namespace streamcheck {
namespace {

constexpr std::size_t max_kept_cases = 60;
// Charged when a batch is handed out, so that two workers don't both take the target that is
// furthest behind.
constexpr double advance_seconds = 0.2;

}  // namespace

class GeneratedCases::GeneratedBatch : public Batch {
 public:
  // The source is locked.
  GeneratedBatch(GeneratedCases& source, TargetProgress& progress, Number index)
      : Batch(*progress.target),
        source_(source),
        progress_(progress),
        index_(index),
        place_(progress.position.unfinished[index]),
        parent_(source.parent_for(progress, index)),
        is_first_(!std::exchange(progress.started, true)) {
    progress.position.batches = std::max(progress.position.batches, index + 1);
    progress.running.insert(index);
    progress.seconds += advance_seconds;
  }

  ~GeneratedBatch() override {
    const std::lock_guard lock(source_.mutex_);
    progress_.running.erase(index_);
    progress_.seconds += stopwatch_.elapsed().count() - (is_first_ ? 0 : advance_seconds);
  }

  std::optional<SourcedCase> next_case(const SideChoice& choice) override {
    // However short the time, no target passes without a case.
    const bool owes_a_case = is_first_ && cases_.empty();
    if (cases_.empty()) {
      stopwatch_ = {};
      cases_ = generate(choice.example_blocks);
    }
    if (place_ >= std::ssize(cases_)) {
      const std::lock_guard lock(source_.mutex_);
      progress_.position.unfinished.erase(index_);
      return std::nullopt;
    }
    if (!source_.is_within_cases(progress_, index_, place_) ||
        (!owes_a_case && source_.options_.time.is_spent()))
      return std::nullopt;
    return SourcedCase{cases_[place_]};
  }

  void take_result(const JudgedCase& judged) override {
    const bool may_be_kept =
        source_.options_.guided && judged.execution && judged.judgement.failures.empty();
    const std::string mix = may_be_kept ? judged.execution->tested.io_method + " " +
                                              stream_states_of(*judged.execution).to_string()
                                        : "";
    const std::lock_guard lock(source_.mutex_);
    SearchPosition& position = progress_.position;
    if (may_be_kept && position.kept.size() < max_kept_cases)
      position.kept.emplace(mix, judged.execution->tested);
    position.unfinished[index_] = ++place_;
  }

 private:
  [[nodiscard]] std::vector<Case> generate(Number example_blocks) const {
    // Shards take turns by whole rounds of I/O methods, so that each of them runs every method.
    const GenerationOptions& options = source_.options_;
    const Number methods = std::ssize(options.io_methods);
    const Number round = index_ / methods * options.shard.count + options.shard.index - 1;
    const Number index = round * methods + index_ % methods;

    const Generator& generator = progress_.generator;
    std::vector<Case> cases = parent_ ? generator.variations(*parent_, index, example_blocks)
                                      : generator.batch(index, example_blocks);
    for (Case& tested : cases) tested.mutant = options.mutant;
    return cases;
  }

  GeneratedCases& source_;
  TargetProgress& progress_;
  Number index_;
  Number place_;
  std::optional<Case> parent_;  // if its cases are to be variations
  bool is_first_;
  std::vector<Case> cases_;
  Stopwatch stopwatch_;
};

GeneratedCases::GeneratedCases(const Targets& targets, GenerationOptions options,
                               SearchPositions start)
    : options_(std::move(options)) {
  for (const Target* target : targets) {
    targets_.push_back({target, Generator(*target, options_.seed, options_.io_methods),
                        std::move(start[target->name])});
  }
}

std::optional<Case> GeneratedCases::parent_for(const TargetProgress& progress, Number index) const {
  const auto& kept = progress.position.kept;
  const Number round = index / std::ssize(options_.io_methods);
  if (!options_.guided || kept.empty() || round % 4 != 3) return std::nullopt;
  return std::next(kept.begin(),
                   static_cast<Number>(stable_hash(std::to_string(index)) % kept.size()))
      ->second;
}

bool GeneratedCases::is_within_cases(const TargetProgress& progress, Number batch,
                                     Number place) const {
  return !options_.cases || batch * progress.generator.batch_size() + place < *options_.cases;
}

std::optional<Number> GeneratedCases::next_index(const TargetProgress& progress) const {
  for (const auto& [index, done] : progress.position.unfinished) {
    if (!progress.running.contains(index) && is_within_cases(progress, index, done)) return index;
  }
  const Number fresh = progress.position.batches;
  return is_within_cases(progress, fresh, 0) ? std::optional(fresh) : std::nullopt;
}

std::unique_ptr<Batch> GeneratedCases::next_batch() {
  const auto share_used = [](const TargetProgress& progress) {
    return progress.seconds / progress.target->share_of_time;
  };
  const std::lock_guard lock(mutex_);
  TargetProgress* furthest_behind = nullptr;
  for (TargetProgress& progress : targets_) {
    if (progress.dropped || !next_index(progress) || (progress.started && options_.time.is_spent()))
      continue;
    if (furthest_behind == nullptr || share_used(progress) < share_used(*furthest_behind))
      furthest_behind = &progress;
  }
  if (furthest_behind == nullptr) return nullptr;
  return std::make_unique<GeneratedBatch>(*this, *furthest_behind, *next_index(*furthest_behind));
}

void GeneratedCases::drop(const Target& target) {
  const std::lock_guard lock(mutex_);
  std::ranges::find(targets_, &target, &TargetProgress::target)->dropped = true;
}

SearchPositions GeneratedCases::positions() {
  const std::lock_guard lock(mutex_);
  SearchPositions positions;
  for (const TargetProgress& progress : targets_)
    positions[progress.target->name] = progress.position;
  return positions;
}

}  // namespace streamcheck
