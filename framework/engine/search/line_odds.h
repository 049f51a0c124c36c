// Guesses from a case's values whether it will run a changed line, by what earlier cases did. It is
// a logistic regression, and only decides where the time goes.
#pragma once

#include <unordered_map>

#include "framework/model/cases/case.h"

namespace streamcheck {

class LineOdds {
 public:
  // `origin` is the case that `tested` was made from, or an empty one. What matters is how the two
  // differ. The guess is high for whatever has not been seen.
  [[nodiscard]] double of(const Case& tested, const Case& origin) const;
  void learn(const Case& tested, const Case& origin, bool ran_a_line);

  // The bar falls with each case that does not pass, so the likeliest do even where none is likely.
  bool passes(const Case& tested, const Case& origin);

 private:
  struct Weight {
    double value = 0;
    double squared_errors = 0;
  };

  std::unordered_map<std::string, Weight> weights_;
  int passed_over_ = 0;  // in a row
};

}  // namespace streamcheck
