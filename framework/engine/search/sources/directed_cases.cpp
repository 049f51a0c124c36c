#include "framework/engine/search/sources/directed_cases.h"

#include "framework/engine/generate/single_values.h"
#include "framework/engine/record/tally.h"
#include "framework/engine/search/patch_methods.h"
#include "framework/engine/shrink/shrinker.h"
#include "framework/evidence/runs.h"
#include "framework/schema/schema.h"
#include "framework/schema/settings.h"

namespace streamcheck {
namespace {

// Long enough to be worth a restart.
constexpr Seconds length_of_a_turn{0.7};
// Of a target that has run no changed line, so that all get one soon.
constexpr Seconds length_of_an_exploring_turn{0.08};
constexpr Seconds length_of_a_trimming_turn{5};
constexpr Number exploring_turns_per_restart = 10;
// What a turn is taken to cost until it has ended, so that two workers don't take the same target.
constexpr double seconds_in_advance = 0.1;
// While too few runs have a changed line, a case without one is charged for those that make up for
// it.
constexpr Seconds cost_of_a_miss{0.2};
// What is left of the corpus is replayed when the time is up, or after this long.
constexpr Seconds longest_wait_of_the_corpus{60};
constexpr double least_share_if_named = 0.05;
constexpr Number children_of_a_parent = 4;
// The other turns keep the servers as they are, which also tries the case under other settings.
constexpr Number turns_per_own_server = 3;

Case on_the_server_of(const Case& other, Case tested, const Target& target) {
  tested.io_method = other.io_method;
  for (const Parameter& setting : server_settings(target)) {
    tested.settings.erase(setting.name);
    if (const auto value = other.settings.find(setting.name); value != other.settings.end())
      tested.settings.insert(*value);
  }
  return tested;
}

}  // namespace

// The source is locked while one is made.
class DirectedCases::Turn : public Batch {
 public:
  Turn(DirectedCases& source, Progress& progress, int worker)
      : Batch(*progress.target),
        source_(source),
        progress_(progress),
        worker_(worker),
        number_(progress.turns++) {
    progress.seconds += seconds_in_advance;
  }

  ~Turn() override {
    const std::lock_guard lock(source_.mutex_);
    // One whose cases were all passed over must make way for another kind.
    const double seconds = std::max(cost().count(), seconds_in_advance / 2);
    progress_.seconds += seconds - seconds_in_advance;
    if (varies_) progress_.seconds_of_variations += seconds;
  }

  void explore_under(std::string io_method) {
    exploring_method_ = std::move(io_method);
    length_ = length_of_an_exploring_turn;
  }

  std::optional<SourcedCase> next_case(const SideChoice& choice) final {
    const bool is_over = !has_time() || cost() > length_;
    if (std::exchange(has_begun_, true) && is_over) return std::nullopt;
    std::optional<SourcedCase> sourced = next_own_case(choice);
    if (sourced && exploring_method_) sourced->tested.io_method = *exploring_method_;
    const std::lock_guard lock(source_.mutex_);
    if (sourced) source_.last_cases_[worker_] = sourced->tested;
    return sourced;
  }

  [[nodiscard]] bool has_time() const final {
    // A test's statement may be of any size, and its plans of faults would starve the others.
    const bool has_had_enough = target().is_recorded && stopwatch_.elapsed() > 3 * length_of_a_turn;
    return !source_.options_.time.is_spent() && !has_had_enough;
  }

  void take_result(const JudgedCase& judged) override {
    PatchGuide& guide = source_.guide_;
    const bool looks_for_a_line = exploring_method_ && guide.has_lines_left();
    if (judged.execution && new_runs_with_a_line_in(*judged.execution) == 0 && !looks_for_a_line &&
        guide.yield().is_too_low())
      charged_ += cost_of_a_miss;
  }

  bool is_worth_a_run(const SourcedCase& sourced) final {
    return source_.guide_.yield().is_worth_a_run(sourced);
  }

  // The more seldom a case runs a changed line, the more is made of one that does.
  Number plans_for(const Execution& last) override {
    PatchGuide& guide = source_.guide_;
    if (!guide.is_worth_faults(target(), last)) {
      const bool is_owed = source_.are_named_ && !guide.yield().has_run_a_line(target());
      return is_owed ? affordable_plans(last) : 0;
    }
    if (new_runs_with_a_line_in(last) == 0 ||
        (is_cut_short(last.streamified) && ran_a_changed_line(last.streamified.clean)))
      return affordable_plans(last);
    if (guide.has_come_further(last.tested)) return affordable_plans(last, plenty_of_plans);
    return affordable_plans(
        last, std::min(1 / guide.yield().cases_of(target()).guess(), plenty_of_plans));
  }

  bool wants_spare_plans(const Execution& last) final {
    LineYield& yield = source_.guide_.yield();
    return new_runs_with_a_line_in(last) > 0 && yield.is_too_low() &&
           (!is_cut_short(last.streamified) || yield.only_errors_reach_a_line());
  }

 protected:
  virtual std::optional<SourcedCase> next_own_case(const SideChoice& choice) = 0;

  DirectedCases& source_;
  Progress& progress_;
  int worker_;
  Number number_;
  bool varies_ = false;
  Seconds length_ = length_of_a_turn;

 private:
  [[nodiscard]] Seconds cost() const { return stopwatch_.elapsed() + charged_; }

  Seconds charged_{};
  bool has_begun_ = false;
  std::optional<std::string> exploring_method_;
  Stopwatch stopwatch_;
};

class DirectedCases::DrawnTurn : public Turn {
 public:
  using Turn::Turn;

  void take_result(const JudgedCase& judged) override {
    Turn::take_result(judged);
    batch_->take_result(judged);
  }

 private:
  std::optional<SourcedCase> next_own_case(const SideChoice& choice) override {
    if (!batch_) batch_ = progress_.drawn->next_batch(worker_);
    while (auto sourced = batch_ ? batch_->next_case(choice) : std::nullopt) {
      if (sourced->least_plans > 0 || is_worth_a_run(*sourced)) return sourced;
      batch_->take_result({});
    }
    return std::nullopt;
  }

  std::unique_ptr<Batch> batch_;
};

class DirectedCases::ExampleTurn : public Turn {
 public:
  using Turn::Turn;

 private:
  std::optional<SourcedCase> next_own_case(const SideChoice& choice) override {
    const std::lock_guard lock(source_.mutex_);
    return SourcedCase{source_.in_this_search(
        progress_.generator.on_the_example(progress_.draws_on_the_example++, choice))};
  }
};

class DirectedCases::SavedTurn : public Turn {
 public:
  using Turn::Turn;

  Number plans_for(const Execution& /*last*/) override { return 0; }

 private:
  std::optional<SourcedCase> next_own_case(const SideChoice& /*choice*/) override {
    const std::lock_guard lock(source_.mutex_);
    if (progress_.saved.empty()) return std::nullopt;
    SourcedCase sourced = std::move(progress_.saved.front());
    progress_.saved.pop_front();
    return sourced;
  }
};

// A target's rare cases reach most of the lines and states that its example does not, and mostly
// need no restart. So all are run early, and only those that come further get faults here.
class DirectedCases::ScoutingTurn : public Turn {
 public:
  using Turn::Turn;

  Number plans_for(const Execution& last) override {
    return source_.guide_.has_come_further(last.tested) ? affordable_plans(last) : 0;
  }

 private:
  std::optional<SourcedCase> next_own_case(const SideChoice& /*choice*/) override {
    const std::lock_guard lock(source_.mutex_);
    if (!progress_.has_rare_cases_left()) return std::nullopt;
    const Case& rare = target().rare_cases[progress_.scouted++];
    return SourcedCase{.tested = source_.in_this_search(completed_case(target(), rare)),
                       .is_rare = true};
  }
};

class DirectedCases::SingleValuesTurn : public ScoutingTurn {
 public:
  using ScoutingTurn::ScoutingTurn;

 private:
  std::optional<SourcedCase> next_own_case(const SideChoice& /*choice*/) override {
    const std::lock_guard lock(source_.mutex_);
    if (progress_.single_values.empty()) return std::nullopt;
    SourcedCase sourced{source_.in_this_search(std::move(progress_.single_values.front()))};
    progress_.single_values.pop_front();
    stand_in_ = source_.guide_.stand_in_for_the_example(target());
    if (stand_in_) {
      sourced.tested = with_the_value_of(sourced.tested, stand_in_->tested, target());
      sourced.varied_from = &stand_in_->tested;
    }
    return sourced;
  }

  std::shared_ptr<const PatchGuide::Parent> stand_in_;
};

class DirectedCases::VariedTurn : public Turn {
 public:
  VariedTurn(DirectedCases& source, Progress& progress, int worker)
      : Turn(source, progress, worker) {
    varies_ = true;
    const auto last = source.last_cases_.find(worker);
    if (last != source.last_cases_.end() && number_ % turns_per_own_server != 0 &&
        !source.guide_.yield().is_in_vain(target(), last->second.io_method))
      server_ = last->second;
  }

 private:
  std::optional<SourcedCase> next_own_case(const SideChoice& choice) override {
    for (;;) {
      if (children_.empty()) vary_a_parent(choice);
      if (children_.empty()) return std::nullopt;
      SourcedCase sourced{
          .tested = on_the_server_of(*server_, std::move(children_.back()), target()),
          .varied_from = &parent_->tested};
      sourced.tested.mutant = source_.options_.mutant;
      children_.pop_back();
      if (is_worth_a_run(sourced)) return sourced;
    }
  }

  void vary_a_parent(const SideChoice& choice) {
    const auto parent = parent_ = source_.guide_.next_parent(target());
    if (!parent) return;
    if (!server_) {
      server_ = parent->tested;
      const std::vector<std::string>& methods = source_.options_.io_methods;
      const std::string& method = methods[number_ / turns_per_own_server % std::ssize(methods)];
      if (!source_.guide_.yield().is_in_vain(target(), method)) server_->io_method = method;
    }
    std::unique_lock lock(source_.mutex_);
    const Shard& shard = source_.options_.shard;
    const Number turn = progress_.variations++;
    lock.unlock();
    // Below 0, apart from the indexes of drawn batches.
    children_ = progress_.generator.variations(parent->tested, -turn * shard.count - shard.index,
                                               children_of_a_parent, choice);
    if (!parent->visits.empty())
      children_.back() =
          progress_.generator.with_event(parent->tested, parent->visits, turn, choice);
  }

  std::shared_ptr<const PatchGuide::Parent> parent_;
  std::optional<Case> server_;
  std::vector<Case> children_;
};

// Shrinks a slow or failing case for as long as it runs a changed line. The guide keeps the better
// ones.
class DirectedCases::TrimmingTurn : public Turn {
 public:
  TrimmingTurn(DirectedCases& source, Progress& progress, int worker, Case slow)
      : Turn(source, progress, worker), slow_(std::move(slow)), schema_(schema_of(target())) {
    length_ = length_of_a_trimming_turn;
  }

  void take_result(const JudgedCase& judged) override {
    Turn::take_result(judged);
    answers_.push_back(judged.execution && new_runs_with_a_line_in(*judged.execution) > 0);
  }

  Number plans_for(const Execution& /*last*/) override { return 0; }

 private:
  std::optional<SourcedCase> next_own_case(const SideChoice& /*choice*/) override {
    while (source_.guide_.parent_to_trim(target())) {
      const std::optional<Case> candidate = next_candidate(slow_, schema_, answers_);
      if (!candidate) break;
      if (on_the_server_of(slow_, *candidate, target()) == *candidate)
        return SourcedCase{.tested = *candidate, .varied_from = &slow_};
      answers_.push_back(false);
    }
    return std::nullopt;
  }

  Case slow_;
  Schema schema_;
  std::vector<bool> answers_;
};

DirectedCases::DirectedCases(const Targets& targets, bool are_named, PatchGuide& guide,
                             const GenerationOptions& options,
                             const std::vector<SourcedCase>& corpus, SearchPositions start)
    : are_named_(are_named),
      guide_(guide),
      options_(options),
      near_methods_(io_methods_near(guide.patch(), options.io_methods)) {
  for (const Target* target : targets) add(*target, corpus, std::move(start[target->name]));
}

void DirectedCases::add(const Target& target, const std::vector<SourcedCase>& corpus,
                        SearchPosition position) {
  GenerationOptions drawing = options_;
  drawing.guided = false;
  drawing.has_gaps = {};
  Progress progress{&target, Generator(target, options_.seed, options_.io_methods)};
  for (const SourcedCase& sourced : corpus) {
    if (sourced.tested.target == target.name) progress.saved.push_back(sourced);
  }
  for (auto& [name, tested] : std::exchange(position.kept, {}))
    progress.saved.push_back({std::move(tested)});
  if (!target.is_recorded)
    std::ranges::move(with_each_single_value(target), std::back_inserter(progress.single_values));
  // A resumed search varies its cases in other ways.
  progress.variations = position.batches * 1000;
  progress.drawn = std::make_unique<GeneratedCases>(Targets{&target}, drawing,
                                                    SearchPositions{{target.name, position}});
  targets_.push_back(std::move(progress));
}

void DirectedCases::go_on_with(const Targets& more) {
  pause_.reset();
  for (const Target* target : more) add(*target, {}, {});
}

Case DirectedCases::in_this_search(Case tested) const {
  tested.io_method = guide_.yield().usual_method(near_methods_);
  tested.mutant = options_.mutant;
  tested.seed = options_.seed;
  return tested;
}

// An example that crashed, or was left out after another did, must become a case to be judged.
DirectedCases::Progress* DirectedCases::target_with_an_example_due() {
  const bool has_begun = std::ranges::any_of(targets_, &Progress::turns);
  for (Progress& progress : targets_) {
    const Target& target = *progress.target;
    // A test's statement may reach the patch only on the test's own tables.
    if (target.is_recorded && !progress.dropped && progress.turns == 0) {
      progress.saved.push_front(
          {in_this_search(completed_case(target, target.rare_cases[progress.scouted++]))});
      return &progress;
    }
    if (progress.dropped || progress.turns > (target.is_recorded ? 1 : 0) ||
        (has_begun && options_.time.is_spent()) ||
        (target.is_recorded && !guide_.has_run_its_example(target)) ||
        guide_.has_finished_its_example(target))
      continue;
    progress.saved.push_front({in_this_search(example_of(target, 1))});
    return &progress;
  }
  return nullptr;
}

DirectedCases::Progress* DirectedCases::next_target() {
  std::vector<Progress*> open;
  Targets targets;
  for (Progress& progress : targets_) {
    if (progress.dropped) continue;
    open.push_back(&progress);
    targets.push_back(progress.target);
  }
  const std::vector<double> shares = guide_.shares_of_time(targets);
  const bool has_begun = std::ranges::any_of(open, [](Progress* each) { return each->turns > 0; });
  Progress* chosen = nullptr;
  double lowest_rank = 0;
  for (std::size_t index = 0; index < open.size(); ++index) {
    // However short the time, a run has a case, and so has each target that it names.
    const bool is_owed = are_named_ ? open[index]->turns == 0 : !has_begun;
    const double share = std::max(shares[index], are_named_ ? least_share_if_named : 0);
    if (share == 0 || (options_.time.is_spent() && !is_owed)) continue;
    const double rank = (open[index]->seconds + seconds_in_advance) / share;
    if (chosen != nullptr && rank >= lowest_rank) continue;
    chosen = open[index];
    lowest_rank = rank;
  }
  return chosen;
}

// Cheap cases of several kinds. The examples have run under the first I/O method, so these begin
// with the others. Null if it is time for a usual turn.
std::unique_ptr<Batch> DirectedCases::exploring_turn(Progress& progress, int worker) {
  constexpr Number turns_of_a_round = 8;
  const Number place = progress.turns % turns_of_a_round;
  const bool is_broad = progress.target->share_of_time > 1;
  if (progress.target->is_recorded ||
      (place == turns_of_a_round - 1 && !(is_broad && progress.has_rare_cases_left())))
    return nullptr;
  std::unique_ptr<Turn> turn;
  if ((place % 2 == 1 || (place > 0 && (is_broad || !guide_.has_lines_left()))) &&
      progress.has_rare_cases_left()) {
    turn = std::make_unique<ScoutingTurn>(*this, progress, worker);
  } else if (place % 4 != 0 && !progress.single_values.empty()) {
    turn = std::make_unique<SingleValuesTurn>(*this, progress, worker);
  } else if (progress.turns < turns_of_a_round) {
    turn = std::make_unique<ExampleTurn>(*this, progress, worker);
  } else {
    return nullptr;
  }
  const Number place_of_method = 1 + worker + exploring_turns_++ / exploring_turns_per_restart;
  turn->explore_under(guide_.has_lines_left()
                          ? near_methods_[place_of_method % std::ssize(near_methods_)]
                          : guide_.yield().usual_method(near_methods_));
  return turn;
}

std::unique_ptr<Batch> DirectedCases::next_batch(int worker) {
  const std::lock_guard lock(mutex_);
  if (Progress* due = target_with_an_example_due())
    return std::make_unique<SavedTurn>(*this, *due, worker);
  if (pause_ && options_.time.used.elapsed() >= *pause_) return nullptr;
  Progress* progress = next_target();
  if (progress == nullptr || options_.time.used.elapsed() > longest_wait_of_the_corpus) {
    const auto waiting = std::ranges::find_if(targets_, [](const Progress& each) {
      return !each.dropped && !each.saved.empty() && each.saved.front().from_corpus;
    });
    if (waiting != targets_.end()) return std::make_unique<SavedTurn>(*this, *waiting, worker);
  }
  if (progress == nullptr) return nullptr;
  if (!guide_.yield().has_run_a_line(*progress->target)) {
    if (std::unique_ptr<Batch> turn = exploring_turn(*progress, worker)) return turn;
  }
  if (progress->has_rare_cases_left())
    return std::make_unique<ScoutingTurn>(*this, *progress, worker);
  if (const auto slow = guide_.parent_to_trim(*progress->target);
      slow && guide_.yield().is_too_low() && !std::exchange(progress->was_trimmed, true))
    return std::make_unique<TrimmingTurn>(*this, *progress, worker, slow->tested);
  if (progress->turns % 2 == 1 && !progress->saved.empty())
    return std::make_unique<SavedTurn>(*this, *progress, worker);
  if (progress->turns % 2 == 0 && progress->turns > 0 && !progress->single_values.empty())
    return std::make_unique<SingleValuesTurn>(*this, *progress, worker);
  // The more seldom a case runs a changed line, the more is gained from those that did.
  const double share_of_variations =
      0.9 - 0.5 * guide_.yield().drawn_cases_of(*progress->target).guess();
  if (options_.guided && progress->turns >= std::ssize(options_.io_methods) &&
      progress->seconds_of_variations < share_of_variations * progress->seconds &&
      guide_.has_parents(*progress->target))
    return std::make_unique<VariedTurn>(*this, *progress, worker);
  return std::make_unique<DrawnTurn>(*this, *progress, worker);
}

void DirectedCases::drop(const Target& target) {
  const std::lock_guard lock(mutex_);
  std::ranges::find(targets_, &target, &Progress::target)->dropped = true;
}

SearchPositions DirectedCases::positions() {
  const std::lock_guard lock(mutex_);
  SearchPositions positions;
  for (Progress& progress : targets_) {
    SearchPosition& position = positions[progress.target->name] =
        progress.drawn->positions().at(progress.target->name);
    std::vector<Case> kept = guide_.kept_cases(*progress.target);
    for (const SourcedCase& waiting : progress.saved) {
      if (!waiting.from_corpus) kept.push_back(waiting.tested);
    }
    for (Case& tested : kept)
      position.kept.emplace(std::to_string(position.kept.size()), std::move(tested));
  }
  return positions;
}

}  // namespace streamcheck
