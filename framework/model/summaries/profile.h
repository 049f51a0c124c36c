// How the work was done, on both sides. It never fails a run.
#pragma once

#include <map>
#include <string>

#include "framework/model/cases/case.h"

namespace streamcheck {

// One measure, over the cases in which both sides have it.
struct MeasureTally {
  Number cases = 0;
  double legacy = 0;  // sums
  double streamified = 0;
  Number rose = 0;  // cases in which the streamified side's value is the higher
  Number fell = 0;
};

using Profile = std::map<std::string, MeasureTally>;

}  // namespace streamcheck
