// A finding can be exported only if it needs nothing that streamcheck alone can do.
#pragma once

#include <functional>

#include "framework/schema/schema.h"

namespace streamcheck {

using Change = std::function<void(Case&)>;

// Each takes such a thing out of a case, or puts something plain in its place. The first takes all
// out. One that finds nothing to do leaves the case as it is.
std::vector<Change> ways_to_a_plain_case(const Case& failing, const Schema& schema);

}  // namespace streamcheck
