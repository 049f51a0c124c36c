#include "framework/engine/search/sources/broken_cases.h"

#include "framework/engine/conclude/patch_coverage.h"
#include "framework/engine/search/sources/fault_plan_cases.h"
#include "framework/evidence/runs.h"
#include "framework/model/stable_hash.h"

namespace streamcheck {
namespace {

constexpr Seconds first_trial_time{0.7};
constexpr Number longest_trial_factor = 5;
constexpr Number trials_per_trial_with_faults = 3;

// By target: its share of the breakage's function and, counting for less, of its file.
std::map<std::string, double> shares_around(const Breakage& breakage, const Summary& summary) {
  constexpr double weight_of_the_file = 0.3;
  CodePoints of_function;
  CodePoints of_file;
  for (const Breakage& other : summary.patch->breakages) {
    if (other.path != breakage.path) continue;
    of_file.insert(other.point);
    if (other.function == breakage.function) of_function.insert(other.point);
  }
  std::map<std::string, double> shares = shares_of(of_function, summary);
  for (const auto& [target, share] : shares_of(of_file, summary))
    shares[target] += weight_of_the_file * share;
  return shares;
}

// Many targets run a consumer's code, and the one that is made for it checks most.
double nearness_of_callbacks(const Target& target, const Breakage& breakage, const Patch& patch) {
  const auto is_a_callback = [&](const Breakage& other) {
    return other.path == breakage.path && std::ranges::count(target.callbacks, other.function) > 0;
  };
  return is_a_callback(breakage)                               ? 1
         : std::ranges::any_of(patch.breakages, is_a_callback) ? 0.5
                                                               : 0;
}

}  // namespace

class BrokenCases::Trial : public Batch {
 public:
  // The source is locked.
  Trial(BrokenCases& source, Candidate& candidate, CoveringCases::Reaching& reaching,
        const GenerationOptions& options, bool has_faults)
      : Batch(*reaching.target),
        source_(source),
        candidate_(candidate),
        covering_(reaching.cases),
        time_(options.time),
        generated_({reaching.target}, options),
        with_faults_(generated_, false),
        cases_(has_faults ? static_cast<CaseSource&>(with_faults_) : generated_) {
    candidate.is_running = true;
    ++candidate.trials;
  }

  ~Trial() override {
    const std::lock_guard lock(source_.mutex_);
    candidate_.is_running = false;
  }

  [[nodiscard]] const Breakage* breakage() const override { return candidate_.breakage; }

  std::optional<SourcedCase> next_case(const SideChoice& choice) override {
    if (is_noticed_ || source_.options_.time.is_spent()) return std::nullopt;
    if (std::exchange(has_begun_, true) && time_.is_spent()) return std::nullopt;
    if (!covering_.empty()) {
      SourcedCase sourced{*covering_.front()};
      covering_.erase(covering_.begin());
      return sourced;
    }
    for (;;) {
      if (std::optional<SourcedCase> sourced = batch_ ? batch_->next_case(choice) : std::nullopt)
        return sourced;
      batch_.reset();
      batch_ = cases_.next_batch(0);
      if (!batch_) return std::nullopt;
    }
  }

  void take_result(const JudgedCase& judged) override {
    if (batch_) batch_->take_result(judged);
    const std::lock_guard lock(source_.mutex_);
    BreakageResult& result = candidate_.result;
    // A failure without an execution is one of a server that could not go on.
    const bool has_run = judged.execution ? !points_run_by(*judged.execution).at_all.empty()
                                          : !judged.judgement.failures.empty();
    result.runs += has_run ? 1 : 0;
    if (result.runs == 0) return;
    for (const Failure& failure : judged.judgement.failures) {
      if (judged.judgement.known_bug_of(failure) ||
          source_.unbroken_signatures_.contains(failure.signature))
        continue;
      is_noticed_ = true;
      result.noticed_by = failure.signature;
    }
  }

 private:
  BrokenCases& source_;
  Candidate& candidate_;
  std::vector<CoveringCases::Shared>& covering_;
  TimeBudget time_;
  GeneratedCases generated_;
  FaultPlanCases with_faults_;
  CaseSource& cases_;
  std::unique_ptr<Batch> batch_;
  bool has_begun_ = false;
  bool is_noticed_ = false;
};

BrokenCases::BrokenCases(const Summary& unbroken, const CoveringCases& covering,
                         GenerationOptions options)
    : options_(std::move(options)) {
  for (const Finding& finding : unbroken.findings)
    unbroken_signatures_.insert(finding.failure.signature);
  for (const Breakage& breakage : unbroken.patch->breakages) {
    std::vector<CoveringCases::Reaching> reaching = covering.for_breakage(breakage);
    std::map<std::string, double> shares = shares_around(breakage, unbroken);
    for (const CoveringCases::Reaching& each : reaching)
      shares[each.target->name] += nearness_of_callbacks(*each.target, breakage, *unbroken.patch);
    std::ranges::sort(reaching, std::greater(), [&](const CoveringCases::Reaching& each) {
      return std::pair(each.is_diverted, shares[each.target->name]);
    });
    // The nearest checks most, but may only seem to be diverted.
    if (!reaching.empty())
      std::stable_partition(reaching.begin() + 1, reaching.end(),
                            [](const auto& each) { return each.is_always_diverted; });
    const bool diverts_a_case = !reaching.empty() && reaching.front().is_diverted;
    candidates_.push_back({&breakage, std::move(reaching), {.diverts_a_case = diverts_a_case}});
  }
}

std::unique_ptr<Batch> BrokenCases::next_batch(int /*worker*/) {
  const std::lock_guard lock(mutex_);
  Candidate* chosen = nullptr;
  for (Candidate& candidate : candidates_) {
    const Number targets = std::ssize(candidate.reaching);
    if (candidate.is_running || targets == 0 || !candidate.result.noticed_by.empty() ||
        (options_.cases && candidate.trials == targets))
      continue;
    if (chosen == nullptr || candidate.trials < chosen->trials) chosen = &candidate;
  }
  if (chosen == nullptr || options_.time.is_spent()) return nullptr;

  // Against the clock, every second trial goes to the first target.
  const Number trial = chosen->trials;
  const Number turn = options_.cases ? trial : trial % 2 == 0 ? 0 : trial / 2 + 1;
  GenerationOptions options = options_;
  options.seed = static_cast<Number>(stable_hash(std::to_string(trial), options.seed) >> 1U);
  if (!options.cases) {
    options.time = {first_trial_time * std::min(trial + 1, longest_trial_factor)};
    options.io_methods = {
        options.io_methods[(trial + trial / 2 + trial / 6) % options.io_methods.size()]};
    options.skips_openings = true;
  }
  const Number targets = std::ssize(chosen->reaching);
  return std::make_unique<Trial>(*this, *chosen, chosen->reaching[turn % targets], options,
                                 options.cases || (trial + 1) % trials_per_trial_with_faults == 0);
}

std::vector<BreakageResult> BrokenCases::results() {
  const std::lock_guard lock(mutex_);
  std::vector<BreakageResult> results;
  for (const Candidate& candidate : candidates_) results.push_back(candidate.result);
  return results;
}

}  // namespace streamcheck
