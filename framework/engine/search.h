#pragma once

#include "framework/engine/examiner.h"
#include "framework/engine/generator.h"

namespace streamcheck {

struct Shard {
  Number index = 1;  // from 1
  Number count = 1;

  bool operator==(const Shard&) const = default;
};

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

// How far the search of one target has come. A campaign stores it.
struct SearchPosition {
  Number batches = 0;
  Number cases = 0;
  std::map<std::string, Case> kept;  // the first case to reach each mix of states
};
using SearchPositions = std::map<std::string, SearchPosition>;

// Hands out batches so that every target gets the same time, until a limit is reached.
class Search {
 public:
  Search(Testbed& testbed, const std::vector<const Target*>& targets, SearchOptions options,
         SearchPositions start = {});

  // One worker's share.
  void work(Runner& runner);

  SearchPositions positions();

 private:
  struct Lane {
    const Target* target;
    Generator generator;
    SearchPosition position;
    double seconds = 0;
    bool started = false;
    bool skipped = false;
  };
  struct Batch {
    Lane* lane;
    std::vector<Case> cases;
    bool is_first;
  };

  std::optional<Batch> next_batch();
  std::vector<Case> cases_of(const Lane& lane, Number index) const;
  void run_batch(const Batch& batch, Examiner& examiner);
  void keep_if_new(Lane& lane, const Examined& examined);
  [[nodiscard]] bool out_of_time() const;

  Testbed& testbed_;
  SearchOptions options_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::vector<Lane> lanes_;
};

}  // namespace streamcheck
