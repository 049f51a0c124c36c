#pragma once

#include <memory>

#include "framework/model/cases/target.h"

namespace rc {
class Random;
}

namespace streamcheck {

// What a value's edges depend on.
struct DrawContext {
  Values settings;
  Extent extent;
};

// Draws values from RapidCheck's generators. The key decides them all.
class ValueGenerator {
 public:
  explicit ValueGenerator(std::uint64_t key);
  ~ValueGenerator();

  Value value_of(const Parameter& parameter, const DrawContext& context);
  // Both ends included.
  Number number_between(Number min, Number max);
  Number one_of(const Numbers& options);
  bool one_in(Number chances) { return number_between(1, chances) == 1; }

  template <typename List>
  auto& any_of(List& list) {
    return list[number_between(0, static_cast<Number>(list.size()) - 1)];
  }

  // The same whenever it is asked, and whatever has been drawn.
  [[nodiscard]] std::uint64_t fixed_number_for(const std::string& name) const;

 private:
  std::uint64_t key_;
  std::unique_ptr<rc::Random> random_;
};

}  // namespace streamcheck
