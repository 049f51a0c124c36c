#include "framework/cli/testbed_setup.h"

#include <random>

#include "framework/engine/examiner.h"

namespace streamcheck {

Number seed_of(const Options& options) {
  constexpr Number short_enough_to_type = 1'000'000'000;
  return options.seed ? *options.seed : std::random_device()() % short_enough_to_type;
}

TestbedOptions testbed_options(const Options& options, const std::vector<SavedCase>& corpus) {
  return {chosen_properties(options), corpus, options.out, options.jobs, options.fail_fast};
}

void replay_corpus(const std::vector<SavedCase>& corpus, const Targets& targets,
                   const ChosenServers& chosen, Testbed& testbed) {
  std::atomic<std::size_t> next{0};
  const auto work = [&](Runner& runner) {
    Examiner examiner(testbed, runner);
    for (std::size_t index = next++; index < corpus.size() && !testbed.stopping(); index = next++) {
      SavedCase saved = corpus[index];
      const auto target = std::ranges::find(targets, saved.tested.target, &Target::name);
      if (target == targets.end() || (*target)->sql != saved.tested.sql) continue;
      saved.tested = chosen.adapted(saved.tested);
      examiner.examine_saved(saved, **target, true);
    }
  };
  testbed.run_workers(work, [] {});
}

}  // namespace streamcheck
