// VACUUM of a bloom index: one pass removes entries and lists the pages with room in the
// metapage, and a second counts entries and fills the free space map.
#include <fmt/core.h>

#include "framework/fixtures/index_vacuum.h"
#include "framework/fixtures/range_loop_mutants.h"

namespace streamcheck::targets::bloom_vacuum {
namespace {

using namespace fixtures;

// The metapage's list starts at byte 168, and its end is counted at byte 30.
Statement lists_pages_with_room() {
  return check("not-full-list", fmt::format(R"sql(
    SELECT block FROM pages_of('i'), index_statistics()
    WHERE removed > 0 AND block > 0 AND NOT is_new(page) AND uint16_at(page, 8184) BETWEEN 1 AND {}
    EXCEPT SELECT uint32_at(meta, 168 + 4 * n)
    FROM get_raw_page('i', 0) meta, generate_series(0, uint16_at(meta, 30) - 1) n)sql",
                                            bloom_index().rows_per_block - 1));
}

}  // namespace

Target target() {
  return index_vacuum_target(
      {.name = "bloom-vacuum",
       .summary = "VACUUM of a bloom index (blbulkdelete, blvacuumcleanup)",
       .extensions = {"bloom"},
       .has_bundled_implementation = true,
       .mutants = range_and_strategy_mutants("bloom-vacuum")},
      {.kind = bloom_index(),
       .undisturbed_checks = {
           recorded_as_free(fmt::format("is_new(page) OR {}", bloom_page_is_deleted)),
           lists_pages_with_room()}});
}

}  // namespace streamcheck::targets::bloom_vacuum
