// VACUUM of a GiST index, which must go on until the index has stopped growing.
#include "framework/fixtures/index_vacuum.h"

namespace streamcheck::targets::gist_vacuum {

Target target() {
  using namespace fixtures;
  return index_vacuum_target(
      {.name = "gist-vacuum", .summary = "VACUUM of a GiST index, with pages split meanwhile"},
      {.kind = gist_index(),
       .goes_back_for_splits = true,
       .must_visit_query = every_index_block,
       .undisturbed_checks = {recorded_as_free("is_new(page)")}});
}

}  // namespace streamcheck::targets::gist_vacuum
