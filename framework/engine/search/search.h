// The one loop: each case of a source is executed, judged and recorded, and each new finding
// shrunk.
#pragma once

#include <atomic>

#include "framework/engine/execute/executor.h"
#include "framework/engine/judge/judge.h"
#include "framework/engine/record/recorder.h"
#include "framework/engine/search/case_source.h"
#include "framework/formats/case_file.h"

namespace streamcheck {

struct SearchOptions {
  int jobs = 1;
  bool fail_fast = false;
  bool stops_at_a_hang = false;  // that fails the run, since each further one takes seconds
  int confirming_replays = 0;    // of each new finding's smallest case
  std::chrono::seconds shrink_time{9};
  Seconds statement_limit = default_statement_limit;
  std::string io_method_of_examples = "sync";

  // Each may throw CannotTest. The first is called once for each target, before its first case.
  std::function<void(const Target&, const SideChoice&, Executor&)> on_sides_chosen;
  std::function<void(const SourcedCase&, const JudgedCase&, Executor&)> on_case_recorded;
};

class Search {
 public:
  Search(Servers servers, Judge judge, Recorder& recorder, SearchOptions options)
      : servers_(servers),
        judge_(std::move(judge)),
        recorder_(recorder),
        options_(std::move(options)) {}

  // Until the source is empty. Calls `tick` in this thread a few times a second. An interruption
  // or an error stops the workers and is noted in the summary.
  void run(CaseSource& source, const std::function<void()>& tick = {});

  // Runs their examples now, while one server start serves them all. Otherwise each is run before
  // its target's first case.
  void choose_sides_of(const Targets& targets);

  // For findings that the recorder has, and that a killed search had no time to shrink.
  void shrink_all(const std::vector<Finding>& findings, const TargetLookup& target_of);

  void stop() { stopping_ = true; }
  [[nodiscard]] bool is_stopping() const { return stopping_; }
  void stop_for(const Problem& problem);

  // Every stream callback that the workers have seen, and whether ever in a case's steps.
  [[nodiscard]] const std::map<CodeLocation, bool>& callbacks() const { return callbacks_; }

 private:
  class Worker;
  struct LazyChoice {
    std::mutex mutex;
    std::optional<SideChoice> choice;
    bool is_broken = false;
  };

  void on_all_workers(const std::function<void(Worker&)>& work, const std::function<void()>& tick);
  void in_worker_thread(int number, const std::function<void(Worker&)>& work);

  Servers servers_;
  Judge judge_;
  Recorder& recorder_;
  SearchOptions options_;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> has_problem_ = false;
  std::mutex mutex_;
  std::map<const Target*, LazyChoice> choices_;
  std::map<CodeLocation, bool> callbacks_;
};

}  // namespace streamcheck
