// A parameter says which values a case may hold under one name. Generating, shrinking, checking a
// case file and writing one all follow from it, so a target only declares its parameters.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "framework/model/cases/case.h"

namespace streamcheck {

enum class Draw {
  uniform,
  skewed,         // small values far more often than large ones
  among,          // one of `options`
  relation_size,  // in blocks, at the edges that the case's settings create
  block,          // somewhere in the target's relation, or just past it
  text,           // any short one; it is never drawn
  block_list,     // runs up and down, strides, repeats and clusters
};

struct Parameter {
  std::string name;
  Value simplest;  // what shrinking aims for, and what a case file means by leaving it out
  Draw draw = Draw::among;
  Number min = 0;
  Number max = 0;
  std::vector<Value> options;
  bool in_every_batch = false;    // otherwise some batches leave it at `simplest`
  bool needs_probe = false;       // with any value but `simplest`
  bool is_always_written = true;  // otherwise a saved case leaves it out if it is `simplest`

  [[nodiscard]] Parameter always() const;
  [[nodiscard]] Parameter in_c() const;
};
using Parameters = std::vector<Parameter>;

// A kind of step, fault or event.
struct Action {
  std::string name;
  Parameters parameters;
  int weight = 1;
  bool in_every_batch = false;
  bool needs_probe = false;  // a step in C, which no exported test can have
};

inline constexpr Number max_block_number = 200'000;
inline constexpr std::size_t max_block_list = 20'000;

// In all of these the first value is the simplest.
Parameter uniform(std::string name, Number min, Number max);
Parameter skewed(std::string name, Number min, Number max);
Parameter among(std::string name, const Numbers& options);
Parameter choice(std::string name, const std::vector<std::string>& words);
Parameter flag(std::string name);
Parameter seldom_set(std::string name);  // a flag
Parameter relation_size(std::string name, Number min, Number max);
Parameter block(std::string name);
Parameter block_list(std::string name);
Parameter short_text(std::string name, Number max_bytes);

// What the value should have been, if the parameter doesn't allow it.
std::optional<std::string> expectation_unmet(const Parameter& parameter, const Value& value);

// `given`, with every other parameter at its simplest.
Values with_defaults(const Parameters& parameters, Values given);

}  // namespace streamcheck
