// VACUUM of a GIN index. Bulk deletion walks the entry tree's leaves and each posting tree, and the
// cleanup counts the pages into the metapage and recycles deleted ones.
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

constexpr Number first_shared_id = 1'000'000;
// Each takes a byte in a posting tree, whose leaves hold about 7,000.
constexpr Number rows_for_three_leaves = 16'000;

// They all have the same two keys. A run of them at the start is dead, or every other one.
FurtherRows rows_of_posting_trees(const Values& fixture) {
  const Number rows = fixture.number("posting_rows");
  if (rows == 0) return {};
  const Number percent = fixture.number("posting_dead_percent");
  const Number dead = percent > 0 ? rows * percent / 100 : (rows + 1) / 2;
  return {
      {{fmt::format("INSERT INTO t SELECT generate_series({}, {})", first_shared_id,
                    first_shared_id + rows - 1)},
       {"SELECT gin_clean_pending_list('i')"},
       {fmt::format("DELETE FROM t WHERE id >= {} AND {}", first_shared_id,
                    percent > 0 ? fmt::format("id < {}", first_shared_id + dead) : "id % 2 = 0")}},
      rows - dead};
}

Case emptied_posting_leaves() {
  return {.fixture = {{"blocks", Number{20}},
                      {"dead_percent", Number{60}},
                      {"posting_rows", rows_for_three_leaves},
                      {"posting_dead_percent", Number{95}}}};
}

}  // namespace

Target target() {
  Numbers seldom_many(11, 0);
  seldom_many.push_back(rows_for_three_leaves);
  return index_vacuum_target(
      {.name = "gin-vacuum",
       .summary = "VACUUM of a GIN index: entry and posting trees, and the cleanup",
       .has_bundled_implementation = true,
       .fixture = {among("posting_rows", seldom_many),
                   among("posting_dead_percent", {0, 50, 95, 100})},
       .rare_cases = {emptied_posting_leaves()},
       .fixed_in_openings = {"posting_rows"},
       .due_states = {{"posting-tree-with-branches"}},
       .mutants = range_mutants("gin-vacuum") +
                  std::vector<Mutant>{{"gin-vacuum-forgets-maintenance-flag", "same-side-effects",
                                       "the stream is begun without READ_STREAM_MAINTENANCE"}}},
      {.kind = gin_index(),
       .further_rows = rows_of_posting_trees,
       .undisturbed_checks = {metapage_counts_pages(),
                              recorded_as_free(fmt::format("is_new(page) OR {} = 4", gin_flags))}});
}

}  // namespace streamcheck::targets::gin_vacuum
