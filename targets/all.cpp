#include "targets/all.h"

// One line for each folder beside this file.
// clang-format off
#define EACH_TARGET(line)  \
  line(stream_api)         \
  line(seq_scan)           \
  line(tid_range_scan)     \
  line(cursors)            \
  line(bitmap_heap_scan)
// clang-format on

#define DECLARE(name) Target name();
#define CALL(name) targets::name(),

namespace streamcheck {
namespace targets {
EACH_TARGET(DECLARE)
}

const std::vector<Target>& all_targets() {
  static const std::vector<Target> all{EACH_TARGET(CALL)};
  return all;
}

}  // namespace streamcheck
