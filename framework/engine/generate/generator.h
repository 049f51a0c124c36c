#pragma once

#include "framework/model/outcomes/outcome.h"
#include "framework/schema/schema.h"

namespace streamcheck {

// Makes one target's cases. What it gives depends on its arguments alone.
class Generator {
 public:
  Generator(const Target& target, Number seed, std::vector<std::string> methods);

  // The cases of one batch share a server start, and a random subset of the things that can vary.
  // They have no faults, which are aimed once a case has run.
  [[nodiscard]] std::vector<Case> batch(Number index, const SideChoice& choice) const;

  // The first batch of each I/O method begins with cases that are made from the target's example,
  // so that even a short run reaches the path and each event. The second also has its rare cases.
  [[nodiscard]] Number openings_in(Number index, const SideChoice& choice) const;
  [[nodiscard]] Number rare_cases_in(Number index) const;

  // Batches with the same key have the same server settings, also those of other targets.
  [[nodiscard]] std::uint64_t server_key(Number index) const;

  // Drawn steps and settings on the example's fixture. These are the cheapest cases.
  [[nodiscard]] Case on_the_example(Number index, const SideChoice& choice) const;

  // Cases that differ from `parent` in a few values, and need no other server start than it does.
  [[nodiscard]] std::vector<Case> variations(const Case& parent, Number index, Number count,
                                             const SideChoice& choice) const;

  // With one more event, at one of these visits. Successive turns go through all kinds.
  [[nodiscard]] Case with_event(Case parent, const std::vector<TraceRecord>& visits, Number turn,
                                const SideChoice& choice) const;

  [[nodiscard]] Number batch_size() const { return batch_size_; }

 private:
  [[nodiscard]] Number examples_in(Number index, const SideChoice& choice) const;

  const Target& target_;
  Schema schema_;
  Number seed_;
  std::vector<std::string> methods_;
  Number cases_per_fixture_;
  Number batch_size_;
};

}  // namespace streamcheck
