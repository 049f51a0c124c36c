#include "framework/engine/search/sources/generated_cases.h"

#include <utility>

#include "framework/engine/record/stream_states.h"
#include "framework/evidence/runs.h"
#include "framework/model/stable_hash.h"

namespace streamcheck {
namespace {

constexpr std::size_t max_kept_cases = 60;
// Charged when a batch is handed out, so that two workers don't both take the target that is
// furthest behind.
constexpr double advance_seconds = 0.2;
// Each may cost a restart, so where the time allows for this many, turns are longer.
constexpr Seconds shortest_turn{0.8};
constexpr double turns_of_a_target = 6;
// A target may be this much further ahead, if its batch spares the worker a restart.
constexpr double lead_worth_a_restart_seconds = 0.5;
constexpr int share_with_gaps = 3;
constexpr Number plans_of_an_opening = 14;
constexpr std::size_t max_open_batches = 6;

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
        is_first_(!std::exchange(progress.started, true)),
        fills_gaps_(progress.has_gaps && !source.options_.cases) {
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
    const bool is_first_call = cases_.empty();
    if (is_first_call) {
      stopwatch_ = {};
      cases_ = generate(choice);
      if (source_.options_.skips_openings) place_ = std::max(place_, openings(choice));
    }
    if (place_ >= std::ssize(cases_)) {
      const std::lock_guard lock(source_.mutex_);
      progress_.position.unfinished.erase(index_);
      return std::nullopt;
    }
    const bool is_opening = place_ < openings(choice);
    // However short the time, no target passes without a case.
    const bool may_go_on = is_first_call
                               ? is_first_ || has_time()
                               : has_time() && (is_opening || !ends_its_turn(openings(choice)));
    if (!may_go_on || !source_.is_within_cases(progress_, index_, place_)) return std::nullopt;
    const Number least_plans = is_opening && place_ == 0      ? plans_of_an_opening
                               : is_first_call && fills_gaps_ ? std::ssize(kinds_of_reads())
                                                              : 0;
    return SourcedCase{.tested = cases_[place_],
                       .least_plans = least_plans,
                       .is_rare = is_opening && place_ >= openings(choice) - rare_cases()};
  }

  [[nodiscard]] bool has_time() const override {
    const std::lock_guard lock(source_.mutex_);
    return source_.has_time_for(progress_);
  }

  // With a baseline a case costs two restarts and two fixtures, and most of its plans run on one
  // build. What is still untried needs other cases more.
  Number plans_for(const Execution& last) override {
    const bool gets_plenty = last.sides.legacy_by == LegacyBy::baseline && !fills_gaps_;
    return affordable_plans(last, gets_plenty ? plenty_of_plans : 1);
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
  [[nodiscard]] Number openings(const SideChoice& choice) const {
    return parent_ ? 0
                   : progress_.generator.openings_in(source_.index_among_shards(index_), choice);
  }

  [[nodiscard]] Number rare_cases() const {
    return progress_.generator.rare_cases_in(source_.index_among_shards(index_));
  }

  // Where targets compete for time, the rest of a batch waits for another turn. With --cases it
  // does not, since its plans of faults would then depend on timing.
  [[nodiscard]] bool ends_its_turn(Number openings) const {
    const GenerationOptions& options = source_.options_;
    if (options.cases || !options.time.length) return false;
    const auto targets = static_cast<double>(source_.targets_.size());
    const Seconds turn =
        std::max(shortest_turn, *options.time.length / targets / turns_of_a_target);
    return place_ == openings || (targets > 1 && stopwatch_.elapsed() > turn);
  }

  [[nodiscard]] std::vector<Case> generate(const SideChoice& choice) const {
    const GenerationOptions& options = source_.options_;
    const Number index = source_.index_among_shards(index_);
    const Generator& generator = progress_.generator;
    std::vector<Case> cases =
        parent_ ? generator.variations(*parent_, index, generator.batch_size(), choice)
                : generator.batch(index, choice);
    for (Case& tested : cases) tested.mutant = options.mutant;
    return cases;
  }

  GeneratedCases& source_;
  TargetProgress& progress_;
  Number index_;
  Number place_;
  std::optional<Case> parent_;  // if its cases are to be variations
  bool is_first_;
  bool fills_gaps_;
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

bool GeneratedCases::has_time_for(const TargetProgress& progress) const {
  const TimeBudget& time = options_.time;
  return !time.is_spent() ||
         (progress.has_gaps && time.used.elapsed() < *time.length + options_.overtime);
}

// Shards take turns by whole rounds of I/O methods, so that each of them runs every method.
Number GeneratedCases::index_among_shards(Number index) const {
  const Number methods = std::ssize(options_.io_methods);
  const Number round = index / methods * options_.shard.count + options_.shard.index - 1;
  return round * methods + index % methods;
}

// Every I/O method is begun first. Then the batch that has come least far goes on, and once all are
// half done, a new one brings other settings.
std::optional<Number> GeneratedCases::next_index(const TargetProgress& progress) const {
  const Number fresh = progress.position.batches;
  const bool may_begin = is_within_cases(progress, fresh, 0);
  if (may_begin && !options_.cases && fresh < std::ssize(options_.io_methods)) return fresh;
  std::optional<std::pair<Number, Number>> least;
  for (const auto& [index, done] : progress.position.unfinished) {
    if (!progress.running.contains(index) && is_within_cases(progress, index, done) &&
        (!least || done < least->second))
      least = {index, done};
  }
  const bool wants_another = !options_.cases &&
                             progress.position.unfinished.size() < max_open_batches && least &&
                             least->second >= progress.generator.batch_size() / 2;
  if (least && !wants_another) return least->first;
  return may_begin ? std::optional(fresh) : std::nullopt;
}

std::unique_ptr<Batch> GeneratedCases::next_batch(int worker) {
  const std::lock_guard lock(mutex_);
  const auto server_key_of = [&](const TargetProgress& progress, Number index) {
    return progress.generator.server_key(index_among_shards(index));
  };
  TargetProgress* chosen = nullptr;
  std::pair<bool, double> lowest_rank;
  for (TargetProgress& progress : targets_) {
    progress.has_gaps = options_.has_gaps && options_.has_gaps(*progress.target);
    const std::optional<Number> index = next_index(progress);
    if (progress.dropped || !index || (progress.started && !has_time_for(progress))) continue;

    const bool is_opened = progress.position.batches >= std::ssize(options_.io_methods);
    const double share = progress.target->share_of_time * (progress.has_gaps ? share_with_gaps : 1);
    const bool spares_a_restart = server_key_of(progress, *index) == server_keys_[worker];
    const std::pair rank(is_opened, progress.seconds / share -
                                        (spares_a_restart ? lead_worth_a_restart_seconds : 0));
    if (chosen != nullptr && rank >= lowest_rank) continue;
    chosen = &progress;
    lowest_rank = rank;
  }
  if (chosen == nullptr) return nullptr;
  const Number index = *next_index(*chosen);
  server_keys_[worker] = server_key_of(*chosen, index);
  return std::make_unique<GeneratedBatch>(*this, *chosen, index);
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
