#include "properties/all.h"

// One line for each file in this folder that defines a property.
#define EACH_PROPERTY(line)                                                                \
  line(same_result) line(expected_result) line(short_reads_invisible) line(errors_surface) \
      line(no_early_end) line(clean_reset) line(pin_limit) line(current_strategy)          \
          line(ring_footprint) line(sees_growth) line(read_budget) line(no_crash)          \
              line(any_schedule) line(same_side_effects)

#define DECLARE(name)  \
  namespace name {     \
  Property property(); \
  }
#define CALL(name) properties::name::property(),

namespace streamcheck {
namespace properties {
EACH_PROPERTY(DECLARE)
}

const std::vector<Property>& all_properties() {
  static const std::vector<Property> all{EACH_PROPERTY(CALL)};
  return all;
}

}  // namespace streamcheck
