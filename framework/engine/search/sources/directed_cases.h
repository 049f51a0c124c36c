#pragma once

#include <deque>

#include "framework/engine/search/patch_guide.h"
#include "framework/engine/search/sources/generated_cases.h"

namespace streamcheck {

// The search of a patch. The guide says which target is next. That gets a turn of its rare or
// saved cases, of its example with single values changed or with drawn steps, of drawn cases, or of
// variations or smaller forms of those that the guide has kept.
class DirectedCases : public CaseSource {
 public:
  // `are_named` gives each target some time, however far it is from the patch.
  DirectedCases(const Targets& targets, bool are_named, PatchGuide& guide,
                const GenerationOptions& options, const std::vector<SourcedCase>& corpus,
                SearchPositions start = {});

  std::unique_ptr<Batch> next_batch(int worker) override;
  void drop(const Target& target) override;
  SearchPositions positions() override;

  // It gives no batch once the search has taken this long, until it is told to go on.
  void pause_after(Seconds time) { pause_ = time; }
  // While no worker runs.
  void go_on_with(const Targets& more);

 private:
  class Turn;
  class DrawnTurn;
  class ExampleTurn;
  class SavedTurn;
  class ScoutingTurn;
  class SingleValuesTurn;
  class TrimmingTurn;
  class VariedTurn;
  struct Progress {
    const Target* target;
    Generator generator;
    std::unique_ptr<GeneratedCases> drawn;
    std::deque<SourcedCase> saved;   // the corpus's, and those that an earlier search has kept
    std::deque<Case> single_values;  // that are still to run
    double seconds = 0;
    double seconds_of_variations = 0;
    Number turns = 0;
    Number variations = 0;
    Number draws_on_the_example = 0;
    std::size_t scouted = 0;  // of its rare cases
    bool was_trimmed = false;
    bool dropped = false;

    [[nodiscard]] bool has_rare_cases_left() const { return scouted < target->rare_cases.size(); }
  };

  void add(const Target& target, const std::vector<SourcedCase>& corpus, SearchPosition position);
  Progress* target_with_an_example_due();
  Progress* next_target();
  [[nodiscard]] Case in_this_search(Case tested) const;
  std::unique_ptr<Batch> exploring_turn(Progress& progress, int worker);

  bool are_named_;
  PatchGuide& guide_;
  GenerationOptions options_;
  std::vector<std::string> near_methods_;
  std::optional<Seconds> pause_;
  std::mutex mutex_;
  std::vector<Progress> targets_;
  Number exploring_turns_ = 0;
  std::map<int, Case> last_cases_;  // by worker, for the settings that its servers have
};

}  // namespace streamcheck
