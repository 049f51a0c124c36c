#include "targets/all.h"

// One line for each folder beside this file.
// clang-format off
#define EACH_TARGET(line)  \
  line(stream_api)         \
  line(seq_scan)           \
  line(tid_range_scan)     \
  line(cursors)            \
  line(bitmap_heap_scan)   \
  line(analyze)            \
  line(prewarm)            \
  line(heap_vacuum)        \
  line(btree_vacuum)       \
  line(gist_vacuum)        \
  line(spgist_vacuum)      \
  line(amcheck_heap)       \
  line(visibility)         \
  line(create_database)    \
  line(bloom_scan)         \
  line(bloom_vacuum)       \
  line(pgstattuple_approx) \
  line(pgstatindex)        \
  line(pgstathashindex)    \
  line(gin_vacuum)         \
  line(hash_vacuum)        \
  line(brin_vacuum)        \
  line(log_newpage_range)  \
  line(sample_scan)        \
  line(index_scan)         \
  line(index_validation)   \
  line(pgstattuple)        \
  line(amcheck_index)      \
  line(autoprewarm)        \
  line(query)
// clang-format on

#define DECLARE(name) \
  namespace name {    \
  Target target();    \
  }
#define CALL(name) with_its_example_under_more_settings(targets::name::target()),

namespace streamcheck {
namespace targets {
EACH_TARGET(DECLARE)
}

namespace {

// Code that these settings switch on runs in no example, and none of them hides other code.
Target with_its_example_under_more_settings(Target target) {
  Case tested = target.example(1);
  tested.settings.merge(Values{{"default_transaction_isolation", "serializable"},
                               {"track_io_timing", "on"},
                               {"vacuum_cost_delay", "0.01"}});
  target.rare_cases.push_back(std::move(tested));
  return target;
}

}  // namespace

const std::vector<Target>& all_targets() {
  static const std::vector<Target> all{EACH_TARGET(CALL)};
  return all;
}

}  // namespace streamcheck
