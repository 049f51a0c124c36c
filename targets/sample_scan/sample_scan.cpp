// TABLESAMPLE. Each value after a step's first is a rescan with new parameters. SYSTEM has a
// strategy from 1% on, and BERNOULLI reads a page at a time from 25% on.
#include <fmt/format.h>

#include <set>

#include "framework/fixtures/due_effects.h"
#include "framework/fixtures/example.h"
#include "framework/fixtures/modified_table.h"
#include "framework/fixtures/read_only_steps.h"
#include "framework/model/outcomes/outcome.h"
#include "framework/schema/actors.h"

namespace streamcheck::targets::sample_scan {
namespace {

using namespace fixtures;

constexpr const char* definitions = R"sql(
  CREATE FUNCTION sample_hash(VARIADIC int[]) RETURNS int8
    LANGUAGE c STRICT IMMUTABLE AS 'streamcheck_probe', 'streamcheck_sample_hash';
)sql";

std::string scans_over(const std::string& values, const std::string& scan, Number limit) {
  return fmt::format(
      "SELECT n, id FROM unnest({}) WITH ORDINALITY scans(size, n), LATERAL (SELECT id FROM t {} "
      "LIMIT {} OFFSET 0) sample",
      values, scan, limit > 0 ? std::to_string(limit) : "ALL");
}

// Both methods hash an address with the seed, so a plain scan can tell what they must choose.
Statement percent_sample(const Entry& step) {
  const Values& values = step.values;
  const std::string percents = fmt::format("'{{{}}}'::real[]", values.word("percents"));
  const std::string address = step.kind == "system"
                                  ? "(ctid::text::point)[0]::int"
                                  : "(ctid::text::point)[0]::int, (ctid::text::point)[1]::int";
  const Number seed = values.number("seed");
  Statement sample = predict(
      step.kind,
      scans_over(percents,
                 fmt::format("TABLESAMPLE {} (size) REPEATABLE ({}) WHERE id > 0", step.kind, seed),
                 values.number("limit")),
      scans_over(
          percents,
          fmt::format(
              "WHERE id > 0 AND sample_hash({},  hashfloat8({})) < round(2 ^ 32 * size / 100)",
              address, seed),
          values.number("limit")));
  sample.compare = Compare::exact;
  return sample;
}

Statement row_sample(const Values& values) {
  return observe("system-rows",
                 scans_over(fmt::format("array_fill({}, ARRAY[{}])", values.number("rows"),
                                        1 + values.number("rescans")),
                            "TABLESAMPLE system_rows (size)", values.number("limit")));
}

std::optional<Shortfall> wrong_row_count(const Case& tested, Number live_rows, const Run& run) {
  const Entries& steps = tested.steps;
  const bool may_have_grown = may_happen(tested, "grow");
  for (std::size_t index = 0; index < steps.size(); ++index) {
    if (steps[index].kind != "system-rows") continue;
    const Values& values = steps[index].values;
    const Number scans = 1 + values.number("rescans");
    const Number limit =
        values.number("limit") > 0 ? values.number("limit") : values.number("rows");
    const Number wanted = std::min(values.number("rows"), limit) * scans;
    const Number due = std::min(wanted, live_rows * scans);
    const Rows& rows = run.steps.at(index + 1).rows;
    const Number distinct = std::ssize(std::set(rows.begin(), rows.end()));
    const Number most = may_have_grown ? wanted : due;
    if (distinct == std::ssize(rows) && distinct >= due && distinct <= most) continue;
    return Shortfall{"system-rows",
                     fmt::format("SYSTEM_ROWS gives {} row(s), {} of them distinct, instead of {}",
                                 rows.size(), distinct, due)};
  }
  return {};
}

Script script(const Case& tested) {
  const ModifiedTable table(tested.fixture);
  Script script = table.script();
  script.due = effects_of_a_query;
  script.due.predicate_locks = true;
  // The scan prunes now what the first run would otherwise prune.
  script.setup += {{"SET enable_memoize = off"}, {"SELECT count(*) FROM t"}};
  add_read_only_steps(script, tested, "t", [](const Entry& step) {
    return step.kind == "system-rows" ? row_sample(step.values) : percent_sample(step);
  });
  if (has_kind(tested.steps, "system-rows")) script.work_varies = Excuse::callback_sees_progress;
  script.expectation = [tested, rows = std::ssize(table.live_ids())](const Run& run) {
    return wrong_row_count(tested, rows, run);
  };
  return script;
}

std::vector<Action> actions() {
  const Parameter limit = skewed("limit", 0, 300);
  const Parameters percent{choice("percents", {"50", "100", "10", "0.5", "0", "50,0.5", "0.5,50",
                                               "100,0.5,100", "0.75,10,0.75", "10,50"})
                               .always(),
                           uniform("seed", 0, 1000), limit};
  return read_only_actions(
      {{"system", percent},
       {"bernoulli", percent},
       {"system-rows", {skewed("rows", 0, 3000).always(), uniform("rescans", 0, 2), limit}}});
}

}  // namespace

Target target() {
  return {.name = "sample-scan",
          .summary = "TABLESAMPLE SYSTEM, BERNOULLI and SYSTEM_ROWS, with LIMIT and rescans",
          .extensions = ModifiedTable::extensions() + std::vector<std::string>{"tsm_system_rows"},
          .definitions = definitions,
          .has_bundled_implementation = true,
          .relations = {"t"},
          .fixture = ModifiedTable::parameters(0, 1100),
          .steps = actions(),
          .typical_steps = 3,
          .some_cases_have_a_ring = true,
          .events = {ModifiedTable::growth()},
          .extent = ModifiedTable::extent,
          .script = script,
          .example = example_with({{"system"}}),
          .states = ModifiedTable::states(),
          .mutants = {{"sample-scan-stale-strategy", "current-strategy",
                       "a rescan reuses the stream, with the strategy of the first scan"},
                      {"sample-scan-follows-the-consumer", "expected-result",
                       "the callback counts on from the block that the scan is at"}}};
}

}  // namespace streamcheck::targets::sample_scan
