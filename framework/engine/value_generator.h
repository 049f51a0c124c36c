#pragma once

#include <rapidcheck/Gen.h>

#include "framework/model/target.h"

namespace streamcheck {

// What a value's edges depend on.
struct Terrain {
  Values settings;
  Extent extent;
};

// Both ends included, whatever RapidCheck's size.
rc::Gen<Number> between(Number min, Number max);

// Every order of magnitude is as likely as any other.
rc::Gen<Number> skewed_between(Number min, Number max);

rc::Gen<Value> value_of(const Parameter& parameter, const Terrain& terrain);

}  // namespace streamcheck
