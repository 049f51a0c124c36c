// The cleanup of a GIN index, which counts its pages into the metapage and recycles deleted ones.
#include <fmt/core.h>

#include "framework/fixtures/index_vacuum.h"
#include "framework/fixtures/range_loop_mutants.h"

namespace streamcheck::targets::gin_vacuum {
namespace {

using namespace fixtures;

// Flags: 1 posting tree, 2 leaf, 4 deleted, 8 metapage, 16 pending list.
Statement metapage_counts_pages() {
  return check("metapage", fmt::format(R"sql(
    SELECT n_total_pages, n_entry_pages, n_entries, n_pending_pages
    FROM gin_metapage_info(get_raw_page('i', 0))
    EXCEPT SELECT count(*), count(*) FILTER (WHERE {0} & 29 = 0 AND NOT is_new(page)),
                  sum(item_count(page)) FILTER (WHERE {0} = 2), 0
    FROM pages_of('i'))sql",
                                       gin_flags));
}

}  // namespace

Target target() {
  return index_vacuum_target(
      {.name = "gin-vacuum",
       .summary = "VACUUM of a GIN index (ginvacuumcleanup)",
       .has_bundled_implementation = true,
       .mutants = range_mutants("gin-vacuum") +
                  std::vector<Mutant>{{"gin-vacuum-forgets-maintenance-flag", "same-side-effects",
                                       "the stream is begun without READ_STREAM_MAINTENANCE"}}},
      {.kind = gin_index(),
       .undisturbed_checks = {metapage_counts_pages(),
                              recorded_as_free(fmt::format("is_new(page) OR {} = 4", gin_flags))}});
}

}  // namespace streamcheck::targets::gin_vacuum
