// A bitmap scan on a bloom index, which reads every page of the index but the first.
#include <fmt/core.h>

#include "framework/fixtures/due_effects.h"
#include "framework/fixtures/example.h"
#include "framework/fixtures/indexed_table.h"
#include "framework/fixtures/range_loop_mutants.h"
#include "framework/fixtures/read_only_steps.h"

namespace streamcheck::targets::bloom_scan {
namespace {

using namespace fixtures;

// The index is on id % 3. Each remainder after the first is a rescan.
Statement query(const Numbers& live_ids, const Values& values) {
  const Number first = values.number("remainder");
  const Number last = first + values.number("rescans");
  Rows rows;
  for (Number scan = first; scan <= last; ++scan) {
    Number count = 0;
    Number sum = 0;
    for (const Number id : live_ids) {
      if (id % 3 != scan % 3) continue;
      ++count;
      sum += id;
    }
    rows.push_back(fmt::format("{}|{}", count, sum));
  }
  return expect(
      "query",
      fmt::format("SELECT found.* FROM generate_series({}, {}) scan, LATERAL (SELECT "
                  "count(*), coalesce(sum(id), 0) FROM t WHERE id % 3 = scan % 3 AND id > 0) found",
                  first, last),
      rows);
}

Script script(const Case& tested) {
  const IndexedTable table(bloom_index(), tested.fixture);
  Script script = table.script();
  script.due = effects_of_a_bulk_read;
  script.due.maintenance = false;
  script.setup += {{"SELECT count(*) FROM t"}, {"SET enable_seqscan = off"}};
  // A scan reads the metapage only after an invalidation, as an earlier run may have had.
  script.survey_query = "SELECT count(*) FROM t WHERE id % 3 = 3";
  add_read_only_steps(script, tested, "i", [ids = table.live_ids()](const Entry& step) {
    return query(ids, step.values);
  });
  return script;
}

}  // namespace

Target target() {
  return {.name = "bloom-scan",
          .summary = "bitmap scans of a bloom index (blgetbitmap)",
          .extensions = {"bloom", "pageinspect"},
          .has_bundled_implementation = true,
          .relations = {"i", "t"},
          .fixture = IndexedTable::parameters(600),
          .steps = read_only_actions(
              {{"query", {uniform("remainder", 0, 2), uniform("rescans", 0, 2)}}}),
          .typical_steps = 3,
          .events = {IndexedTable::growth(bloom_index())},
          .extent = IndexedTable::extent,
          .script = script,
          .example = example_with({{"query"}}),
          .states = IndexedTable::states(bloom_index()),
          .mutants = range_and_strategy_mutants("bloom-scan")};
}

}  // namespace streamcheck::targets::bloom_scan
