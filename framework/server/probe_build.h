#pragma once

#include "framework/server/install.h"

namespace streamcheck {

// Gives the probe for this install, compiling it unless the cache has one from the same sources
// and the same server headers.
std::filesystem::path build_probe(const Install& install, const Announce& announce);

// Changes whenever that would have to compile again.
std::string probe_cache_key(const Install& install);

}  // namespace streamcheck
