// pg_visibility's two streams: one reads every page's flag, and one checks the pages that the map
// calls all-visible. The fixture sets some bits wrongly, so that the checks have rows to find.
#include <fmt/core.h>

#include "framework/fixtures/due_effects.h"
#include "framework/fixtures/example.h"
#include "framework/fixtures/map_guided_visits.h"
#include "framework/fixtures/modified_table.h"
#include "framework/fixtures/read_only_steps.h"

namespace streamcheck::targets::visibility {
namespace {

using namespace fixtures;

constexpr const char* definitions = R"sql(
  CREATE FUNCTION mark_all_frozen(regclass, block int) RETURNS void
    LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_mark_all_frozen';
)sql";

Statement query(const Entry& step, bool has_wrong_bits) {
  if (step.kind == "page-flags") {
    return predict(step.kind, "SELECT * FROM pg_visibility('t')",
                   "SELECT block, all_visible, all_frozen, uint16_at(page, 10) & 4 > 0 "
                   "FROM pages_of('t'), pg_visibility_map('t', block)");
  }
  if (step.kind == "map-flags") {
    return predict(
        step.kind, "SELECT * FROM pg_visibility_map('t')",
        "SELECT block, all_visible, all_frozen "
        "FROM generate_series(0, blocks_in('t') - 1) block, pg_visibility_map('t', block)");
  }
  const bool frozen = step.kind == "check-frozen";
  const char* call = frozen ? "SELECT pg_check_frozen('t')" : "SELECT pg_check_visible('t')";
  // Whatever a writer does meanwhile.
  if (!has_wrong_bits) return expect(step.kind, call, {});
  return predict(
      step.kind, call,
      fmt::format(
          "SELECT address FROM items_of('t'), pg_visibility_map('t', block) WHERE {} ORDER BY 1",
          frozen ? "all_frozen AND (is_stub OR is_deleted OR NOT is_frozen)"
                 : "all_visible AND (is_stub OR is_deleted)"));
}

Script script(const Case& tested) {
  Script script = ModifiedTable(tested.fixture).script();
  script.due = effects_of_a_bulk_read;
  script.due.interrupt_checks_while_skipping = true;
  const Number stride = tested.fixture.number("wrong_bits_one_in");
  if (stride > 0) {
    script.setup.push_back(
        {fmt::format("SELECT count(mark_all_frozen('t', block)) FROM generate_series(0, "
                     "blocks_in('t') - 1, {}) block",
                     stride)});
  }
  add_read_only_steps(script, tested, "t",
                      [&](const Entry& step) { return query(step, stride > 0); });
  expect_visits(
      script, tested.steps, [](const Entry& step, const Result&, const MappedBlock& mapped) {
        return step.kind == "page-flags" || (step.kind == "check-visible" && mapped.all_visible) ||
               (step.kind == "check-frozen" && mapped.all_frozen);
      });
  return script;
}

// Rows that land on a wrongly marked page would be found or not by the age of their transaction.
EventKind only_on_a_sound_map(EventKind event) {
  event.sql = [write = event.sql](const Case& tested, const Values& values) {
    return tested.fixture.number("wrong_bits_one_in") > 0 ? "" : write(tested, values);
  };
  return event;
}

Case updated_behind_the_callback(const char* step) {
  return {.fixture = {{"blocks", example_blocks}, {"map", "frozen"}},
          .steps = {{step}},
          .events = {{"update", {{"block", Number{9}}}}}};
}

}  // namespace

Target target() {
  const Entries every_step{{"check-visible"}, {"check-frozen"}, {"map-flags"}};
  return {.name = "visibility",
          .summary = "pg_visibility(), pg_check_visible() and pg_check_frozen()",
          .extensions = ModifiedTable::extensions(),
          .definitions = definitions,
          .relations = {"t"},
          .fixture = ModifiedTable::parameters(0, 600) +
                     Parameters{among("wrong_bits_one_in", {0, 0, 1, 2, 7}).always()},
          .steps = read_only_actions(
              {{"page-flags"}, {"check-visible"}, {"check-frozen"}, {"map-flags"}}),
          .typical_steps = 3,
          .events = {only_on_a_sound_map(ModifiedTable::growth()),
                     only_on_a_sound_map(ModifiedTable::update())},
          .extent = ModifiedTable::extent,
          .script = script,
          .example = example_with({{"page-flags"}}),
          .rare_cases = {on_a_mixed_map(every_step, "frozen"),
                         on_a_mixed_map(every_step, "visible", {{"wrong_bits_one_in", Number{7}}}),
                         {.fixture = {{"blocks", Number{0}}}, .steps = every_step},
                         updated_behind_the_callback("check-visible"),
                         updated_behind_the_callback("check-frozen")},
          .callbacks = {"collect_corrupt_items_read_stream_next_block"},
          .states = ModifiedTable::states()};
}

}  // namespace streamcheck::targets::visibility
