#include "framework/system/descriptor.h"

#include <fmt/core.h>

#include <cstring>

namespace streamcheck {

void refuse_failed_call(std::string_view what) {
  throw CannotTest(fmt::format("cannot {}: {}", what, std::strerror(errno)),
                   "Check permissions, free space and resource limits.");
}

}  // namespace streamcheck
