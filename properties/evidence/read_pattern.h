// Whether a real stream's reads fit its flags and I/O settings. The bounds are loose, so that any
// sensible way of tuning the look-ahead meets them.
#pragma once

#include "framework/model/verdicts/property.h"

namespace streamcheck::properties {

std::vector<Violation> unfit_reads_of(const StreamTrace& stream);

}  // namespace streamcheck::properties
