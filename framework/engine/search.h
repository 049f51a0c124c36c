#pragma once

#include <chrono>

#include "framework/engine/examiner.h"
#include "framework/engine/generator.h"
#include "framework/model/campaign.h"

namespace streamcheck {

struct SearchOptions {
  Number seed = 0;
  std::optional<Number> cases;  // per target
  std::optional<std::chrono::duration<double>> time;
  std::vector<std::string> io_methods;
  std::string mutant;
  Shard shard;
  bool guided = false;
  bool sweep = false;
};

// Hands out batches so that every target gets its share of the time, until a limit is reached.
class Search {
 public:
  Search(Testbed& testbed, const std::vector<const Target*>& targets, SearchOptions options,
         SearchPositions start = {});

  // One worker's share.
  void work(Runner& runner);
  // From here on, a later search runs every case that this one has not finished.
  SearchPositions positions();

 private:
  struct Lane {
    const Target* target;
    Generator generator;
    SearchPosition position;
    std::set<Number> running;  // batches
    double seconds = 0;
    bool started = false;
    bool skipped = false;
  };
  struct Batch {
    Lane* lane;
    Number index;
    Number cases_done;           // by an earlier search
    std::optional<Case> parent;  // if its cases are to be variations
    bool is_first;
  };

  [[nodiscard]] bool is_within_cases(const Lane& lane, Number batch, Number place) const;
  [[nodiscard]] std::optional<Number> next_index(const Lane& lane) const;
  std::optional<Batch> next_batch();
  [[nodiscard]] std::optional<Case> parent_for(const Lane& lane, Number index) const;
  [[nodiscard]] std::vector<Case> cases_of(const Batch& batch, Number example_blocks) const;
  void run_batch(const Batch& batch, Examiner& examiner, Number example_blocks);
  void keep_if_new(Lane& lane, const Examined& examined);
  [[nodiscard]] bool out_of_time() const;

  Testbed& testbed_;
  SearchOptions options_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::vector<Lane> lanes_;
};

}  // namespace streamcheck
