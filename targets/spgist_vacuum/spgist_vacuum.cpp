// VACUUM of an SP-GiST index, which must follow redirects and go on until the index has stopped
// growing.
#include "framework/fixtures/index_vacuum.h"

namespace streamcheck::targets::spgist_vacuum {

Target target() {
  using namespace fixtures;
  return index_vacuum_target(
      {.name = "spgist-vacuum",
       .summary = "VACUUM of an SP-GiST index, with entries moved meanwhile"},
      {.kind = spgist_index(),
       .must_visit_query = every_index_block,
       .undisturbed_checks = {recorded_as_free("is_new(page)")}});
}

}  // namespace streamcheck::targets::spgist_vacuum
