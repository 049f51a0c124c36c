// Guesses what share of a case's runs will have a changed line, by what earlier cases did. It is a
// logistic regression, and only decides where the time goes.
#pragma once

#include <set>
#include <unordered_map>

#include "framework/model/cases/case.h"

namespace streamcheck {

using Features = std::set<std::string>;

// How the case differs from the one that it was made from, which may be empty.
Features features_of_a_case(const Case& tested, const Case& origin);
// The sorts of its faults, actors and switches, wherever they are aimed.
Features features_of_a_plan(const Case& tested);

class LineOdds {
 public:
  // The guess is high for whatever has not been seen.
  [[nodiscard]] double of(const Features& features) const;
  void learn(const Features& features, double share_with_a_line);

  // Where none is likely, the likeliest of the latest candidates pass.
  bool passes(const Features& features);

 private:
  struct Weight {
    double value = 0;
    double squared_errors = 0;
  };

  std::unordered_map<std::string, Weight> weights_;
  double best_lately_ = 1;
};

}  // namespace streamcheck
