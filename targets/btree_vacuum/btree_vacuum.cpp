// VACUUM of a B-tree. A split may move entries to a new page at any time, so the scan must measure
// the index again and go on until it has stopped growing.
#include "framework/fixtures/index_vacuum.h"

namespace streamcheck::targets::btree_vacuum {

Target target() {
  using namespace fixtures;
  return index_vacuum_target(
      {.name = "btree-vacuum",
       .summary = "VACUUM of a B-tree, with pages split meanwhile",
       .extensions = {"amcheck"},
       .mutants = {{"size-measured-once", "sees-growth",
                    "the stream never names a block beyond the size at its start",
                    MutantPlace::probe}}},
      {.kind = btree_index(),
       .must_visit_query = every_index_block,
       .checks = {expect("amcheck", "SELECT bt_index_parent_check('i')", {""})}});
}

}  // namespace streamcheck::targets::btree_vacuum
