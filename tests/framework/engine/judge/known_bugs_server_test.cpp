// A known bug must hide no mutant. Each known case is run with each mutant of the stream, and
// beside it a control that does the same without the bug.
#include "framework/commands/catalog.h"
#include "framework/engine/execute/side_choice.h"
#include "framework/engine/search/trials.h"
#include "framework/evidence/runs.h"
#include "properties/all.h"
#include "targets/all.h"
#include "tests/support/program.h"

namespace streamcheck {
namespace {

std::vector<std::string> mutants_of_the_stream() {
  std::vector<std::string> names;
  for (const Target& target : all_targets()) {
    for (const Mutant& mutant : target.mutants) {
      // No known bug is a crash or a hang on these releases, and each costs a new cluster.
      // Those of side effects would stay in the backend.
      if (mutant.place == MutantPlace::probe && mutant.property != "no-crash" &&
          !mutant.property.empty() &&
          (mutant.property != "same-side-effects" || mutant.name == "reads-not-counted"))
        names.push_back(mutant.name);
    }
  }
  return names;
}

class JudgedRelease {
 public:
  JudgedRelease(const std::string& release, const Targets& targets,
                const std::vector<SavedCase>& corpus)
      : server_(find_install(release, silently_), targets, silently_),
        judge_{all_properties(), {corpus, {server_.install().release}}} {}

  [[nodiscard]] Release release() const { return server_.install().release; }

  bool has_a_new_finding(Case tested, const std::string& mutant) {
    if (server_.io_methods().size() == 1) tested.io_method = "sync";
    tested.mutant = mutant;
    const JudgedCase judged =
        Trials(executor_, judge_).execute_and_judge({tested}, Catalog().target_of(tested), {}, {});
    last_ = judged.execution.value();
    const Judgement& judgement = judged.judgement;
    return judgement.failures.size() > judgement.known_bugs.size();
  }

  [[nodiscard]] bool ended_a_stream() const {
    return has_mark_on_path(last_.streamified.clean, Mark::end, last_.tested);
  }

  [[nodiscard]] bool read_through_a_stream() const {
    return has_mark_on_path(last_.streamified.clean, Mark::read, last_.tested);
  }

 private:
  Execution last_;
  Announce silently_ = [](const std::string&) {};
  Server server_;
  Judge judge_;
  Executor executor_{{server_}};
};

// For the bugs that every release has: what takes the bug out of its case.
const std::map<std::string, void (*)(Case&)> controls{
    {"amcheck-on-a-half-deleted-branch",
     [](Case& tested) { tested.fixture["dead_percent"] = Number{5}; }},
    {"analyze-cannot-be-cancelled", [](Case& tested) { tested.fixture["blocks"] = Number{2}; }},
    {"create-database-cleans-up-too-early", [](Case& tested) { tested.faults.clear(); }},
    {"wait-for-a-staged-read", [](Case& tested) { tested.schedule.pop_back(); }},
    {"failed-open-shortens-a-relation", [](Case& tested) { tested.faults.clear(); }},
    {"pins-fill-the-ring", [](Case& tested) { tested.settings["io_combine_limit"] = Number{4}; }},
    {"rescan-after-growth-has-no-strategy",
     [](Case& tested) { tested.settings["shared_buffers"] = Number{4096}; }},
    {"rescan-frees-the-strategy",
     [](Case& tested) { tested.settings["shared_buffers"] = Number{4096}; }},
    {"tid-range-cursor-loses-rows", [](Case& tested) { tested.steps.pop_back(); }}};

class KnownBugsOf : public testing::TestWithParam<const char*> {};

TEST_P(KnownBugsOf, HideNoMutant) {
  Catalog catalog;
  const std::vector<SavedCase> corpus = catalog.load_corpus();
  const Targets targets = catalog.chosen_targets({});
  JudgedRelease affected(GetParam(), targets, corpus);
  JudgedRelease fixed("18.6", targets, corpus);
  int mutants_seen = 0;
  for (const SavedCase& saved : corpus) {
    const auto& bug = saved.known;
    if (!bug || bug->needs_baseline || bug->needs_assertions || !bug->affects(affected.release()))
      continue;
    // Such a bug's signatures are those of its own target.
    if (!saved.tested.sql.empty()) continue;
    Case control = saved.tested;
    if (bug->affects(fixed.release())) {
      if (affected.release() != fixed.release()) continue;
      controls.at(saved.file.stem())(control);
    }
    ASSERT_FALSE(fixed.has_a_new_finding(control, "")) << saved.file;
    ASSERT_FALSE(affected.has_a_new_finding(saved.tested, "")) << saved.file;
    for (const std::string& mutant : mutants_of_the_stream()) {
      if (!fixed.has_a_new_finding(control, mutant)) continue;
      const bool is_reported = affected.has_a_new_finding(saved.tested, mutant);
      // These act when a stream ends or reads, and a bug that stops it first keeps them from
      // running.
      if ((mutant == "reads-past-the-callback" || mutant == "visits-one-block-more") &&
          !affected.ended_a_stream())
        continue;
      if (mutant == "reads-not-counted" && !affected.read_through_a_stream()) continue;
      ++mutants_seen;
      EXPECT_TRUE(is_reported) << saved.file << " hides " << mutant;
    }
  }
  EXPECT_GT(mutants_seen, 0);
}
INSTANTIATE_TEST_SUITE_P(Provisioned, KnownBugsOf, testing::Values("17.10", "18.4", "18.6"));

}  // namespace
}  // namespace streamcheck
