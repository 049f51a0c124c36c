#pragma once

#include "framework/model/patch.h"

namespace streamcheck {

// Those of `methods` under which the patch's files have most to do, going by their names. It is
// never empty, and only says where to look first.
std::vector<std::string> io_methods_near(const Patch& patch,
                                         const std::vector<std::string>& methods);

}  // namespace streamcheck
