// pgstattuple_approx(), which skips all-visible blocks and takes their figures from the free space
// map.
#include "framework/fixtures/due_effects.h"
#include "framework/fixtures/example.h"
#include "framework/fixtures/map_guided_visits.h"
#include "framework/fixtures/modified_table.h"
#include "framework/fixtures/read_only_steps.h"

namespace streamcheck::targets::pgstattuple_approx {
namespace {

using namespace fixtures;

// Releases differ in how they round the percentage and count free space.
constexpr const char* predicted_columns =
    "SELECT table_len, floor(scanned_percent), approx_tuple_len, dead_tuple_count, dead_tuple_len, "
    "CASE scanned_percent WHEN 100 THEN approx_tuple_count END "
    "FROM pgstattuple_approx('t')";

constexpr const char* all_columns =
    "SELECT to_jsonb(report) - 'scanned_percent', floor(scanned_percent) FROM "
    "pgstattuple_approx('t') report";

constexpr const char* prediction = R"sql(
  WITH map AS (
    SELECT 8192 * count(*) AS bytes,
           100 * count(*) FILTER (WHERE NOT all_visible) / greatest(count(*), 1) AS scanned,
           coalesce(sum(8192 - pg_freespace('t', blkno)) FILTER (WHERE all_visible), 0) AS skipped
    FROM pg_visibility_map('t')
  ), items AS (
    SELECT coalesce(sum(bytes) FILTER (WHERE NOT is_deleted), 0) AS live_bytes,
           count(*) FILTER (WHERE NOT is_deleted AND bytes > 0) AS live,
           count(*) FILTER (WHERE is_deleted) AS dead,
           coalesce(sum(bytes) FILTER (WHERE is_deleted), 0) AS dead_bytes
    FROM items_of('t'), pg_visibility_map('t', block) WHERE NOT all_visible
  )
  SELECT bytes, scanned, skipped + live_bytes, dead, dead_bytes, CASE scanned WHEN 100 THEN live END
  FROM map, items)sql";

Script script(const Case& tested) {
  Script script = ModifiedTable(tested.fixture).script();
  script.due = effects_of_a_bulk_read;
  script.due.interrupt_checks_while_skipping = true;
  add_read_only_steps(script, tested, "t", [](const Entry& step) {
    return step.values.flag("all_columns") ? observe("report", all_columns)
                                           : predict("report", predicted_columns, prediction);
  });
  return script;
}

}  // namespace

Target target() {
  return {
      .name = "pgstattuple-approx",
      .summary = "pgstattuple_approx(), which skips all-visible blocks",
      .extensions =
          ModifiedTable::extensions() + std::vector<std::string>{"pgstattuple", "pg_freespacemap"},
      .has_bundled_implementation = true,
      .relations = {"t"},
      .fixture = ModifiedTable::parameters(0, 1100),
      .steps = read_only_actions({{"call", {flag("all_columns")}}}),
      .typical_steps = 2,
      .events = {ModifiedTable::growth()},
      .extent = ModifiedTable::extent,
      .script = script,
      .example = example_with({{"call"}}),
      .rare_cases = {on_a_mixed_map({{"call"}}, "visible"),
                     {.fixture = {{"blocks", Number{11}}}, .steps = {{"call"}}}},
      .callbacks = {"statapprox_heap_read_stream_next"},
      .states = ModifiedTable::states(),
      .mutants = {{"pgstattuple-approx-accepts-early-end", "no-early-end",
                   "the loop ends at the first InvalidBuffer, without checking that all was read"},
                  {"pgstattuple-approx-counts-skipped-blocks", "same-result",
                   "all-visible blocks count as scanned"},
                  {"pgstattuple-approx-keeps-map-pinned", "no-crash",
                   "the callback's pin on the visibility map is never released"},
                  {"pgstattuple-approx-ignores-interrupts", "same-side-effects",
                   "neither the loop nor the callback checks for interrupts"},
                  {"pgstattuple-approx-skips-busy-pages", "any-schedule",
                   "a page that another backend has pinned is not measured"}}};
}

}  // namespace streamcheck::targets::pgstattuple_approx
