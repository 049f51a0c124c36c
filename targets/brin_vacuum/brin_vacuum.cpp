// The scan before a BRIN index is summarised, which initialises pages that were never written and
// records free space. It measures the index once, and may miss new pages by design.
#include <fmt/format.h>

#include "framework/fixtures/index_vacuum.h"
#include "framework/fixtures/range_loop_mutants.h"

namespace streamcheck::targets::brin_vacuum {
namespace {

using namespace fixtures;

Statement finds_every_row() {
  return check("row-not-found", fmt::format("SET LOCAL enable_seqscan = off; SELECT ctid FROM t "
                                            "EXCEPT SELECT ctid FROM t WHERE {} >= '0'",
                                            wide_key));
}

// The range map starts at block 1, and has an address of six bytes for each block of the table.
constexpr const char* unsummarised_blocks = R"sql(
  SELECT block FROM get_raw_page('i', 1) map, generate_series(0, blocks_in('t') - 1) block
  WHERE block < 1360 AND uint16_at(map, 28 + 6 * block) = 0)sql";

// VACUUM then reads that one block of the table, with a scan that has limits.
FurtherRows without_a_summary(const Values& fixture) {
  const Number percent = fixture.number("unsummarised_at_percent");
  if (percent < 0) return {};
  return {
      {{fmt::format("SELECT brin_desummarize_range('i', blocks_in('t') * {} / 100)", percent)}}};
}

}  // namespace

Target target() {
  return index_vacuum_target(
      {.name = "brin-vacuum",
       .summary = "VACUUM of a BRIN index (brin_vacuum_scan)",
       .has_bundled_implementation = true,
       .fixture = {among("unsummarised_at_percent", {-1, -1, 0, 50})},
       .rare_cases = {{.fixture = {{"blocks", Number{9}}, {"unsummarised_at_percent", Number{0}}}}},
       .mutants = range_mutants("brin-vacuum")},
      {.kind = brin_index(),
       .further_rows = without_a_summary,
       .has_an_entry_per_row = false,
       .due = {.interrupt_checks = true, .ring = DueEffects::Ring::as_vacuum},
       .checks = {finds_every_row()},
       .undisturbed_checks = {
           check("page-left-new", "SELECT block FROM pages_of('i') WHERE is_new(page)"),
           recorded_as_free(brin_index().page_states.front().condition),
           check("unsummarised", unsummarised_blocks)}});
}

}  // namespace streamcheck::targets::brin_vacuum
