// VACUUM of a B-tree. A split may move entries to a new page at any time, so the scan must measure
// the index again and go on until it has stopped growing.
#include <fmt/core.h>

#include "framework/fixtures/index_vacuum.h"

namespace streamcheck::targets::btree_vacuum {
namespace {

using namespace fixtures;

// amcheck has a false alarm while a page's deletion is half done, so that state has its own label.
Statement amcheck_with_half_dead_page(bool has_one) {
  return expect(has_one ? "amcheck-with-half-dead-page" : "amcheck",
                fmt::format("SELECT CASE WHEN bool_or({} & 16 > 0) = {} THEN "
                            "bt_index_parent_check('i')::text ELSE '' END FROM pages_of('i')",
                            btree_flags, has_one),
                {""});
}

}  // namespace

Target target() {
  return index_vacuum_target(
      {.name = "btree-vacuum",
       .summary = "VACUUM of a B-tree, with pages split meanwhile",
       .extensions = {"amcheck"},
       .mutants = {{"size-measured-once", "sees-growth",
                    "the stream never names a block beyond the size at its start",
                    MutantPlace::probe}}},
      {.kind = btree_index(),
       .goes_back_for_splits = true,
       .must_visit_query = every_index_block,
       .checks = {expect("amcheck", "SELECT bt_index_parent_check('i')", {""})},
       .checks_after_error =
           Statements{amcheck_with_half_dead_page(false), amcheck_with_half_dead_page(true)}});
}

}  // namespace streamcheck::targets::btree_vacuum
