// verify_heapam(). A sound table gives no row whichever blocks are read, so the fixture moves
// relfrozenxid past its rows: every block with a row that is not frozen must then be reported.
#include <fmt/core.h>

#include "framework/fixtures/due_effects.h"
#include "framework/fixtures/example.h"
#include "framework/fixtures/map_guided_visits.h"
#include "framework/fixtures/modified_table.h"
#include "framework/fixtures/read_only_steps.h"

namespace streamcheck::targets::amcheck_heap {
namespace {

using namespace fixtures;

// Without a last block, the table's end is measured in the call.
std::pair<Number, Number> range_of(const ModifiedTable& table, const Values& values) {
  const Number last = table.blocks() - 1;
  const Number first = values.flag("from_start") ? 0 : std::min(values.number("first_block"), last);
  return {first,
          values.flag("to_end") ? last : std::max(first, last - values.number("blocks_left_out"))};
}

Statement verify(const ModifiedTable& table, const Values& values) {
  const auto [first, last] = range_of(table, values);
  const std::string& skip = values.word("skip");
  const char* skipped = skip == "none"          ? "false"
                        : skip == "all-visible" ? "all_visible"
                                                : "all_frozen";
  return predict(
      "verify",
      fmt::format("SELECT DISTINCT blkno FROM verify_heapam('t', on_error_stop => {}, check_toast "
                  "=> {}, skip => '{}', startblock => {}, endblock => {}) ORDER BY 1",
                  values.flag("on_error_stop"), !values.flag("ignores_toast"), skip,
                  values.flag("from_start") ? "NULL" : std::to_string(first),
                  values.flag("to_end") ? "NULL" : std::to_string(last)),
      fmt::format("SELECT DISTINCT block FROM items_of('t'), pg_visibility_map('t', block) WHERE "
                  "block BETWEEN {} AND {} "
                  "AND NOT {} AND (is_deleted OR NOT is_frozen) ORDER BY 1 LIMIT {}",
                  first, last, skipped, values.flag("on_error_stop") ? "1" : "ALL"));
}

Script script(const Case& tested) {
  const ModifiedTable table(tested.fixture);
  Script script = table.script();
  script.due = effects_of_a_bulk_read;
  script.setup.push_back(
      {"UPDATE pg_class SET relfrozenxid = pg_current_xact_id()::xid WHERE oid = 't'::regclass"});
  add_read_only_steps(script, tested, "t",
                      [&](const Entry& step) { return verify(table, step.values); });
  expect_visits(script, tested.steps,
                [table](const Entry& step, const Result& result, const MappedBlock& mapped) {
                  auto [first, last] = range_of(table, step.values);
                  if (step.values.flag("on_error_stop") && !result.rows.empty())
                    last = std::stoll(result.rows.front());
                  const std::string& skip = step.values.word("skip");
                  return mapped.block >= first && mapped.block <= last &&
                         !(skip == "all-visible" && mapped.all_visible) &&
                         !(skip == "all-frozen" && mapped.all_frozen);
                });
  return script;
}

}  // namespace

Target target() {
  const Entries every_skip{
      {"verify", {{"skip", "all-visible"}}},
      {"verify", {{"skip", "all-frozen"}}},
      {"verify", {{"on_error_stop", true}, {"from_start", true}, {"to_end", true}}}};
  return {
      .name = "amcheck-heap",
      .summary = "verify_heapam(), with and without skipping",
      .extensions = ModifiedTable::extensions() + std::vector<std::string>{"amcheck"},
      .relations = {"t", "t:toast"},
      .fixture = ModifiedTable::parameters(1, 600),
      .steps = read_only_actions(
          {{"verify",
            {choice("skip", {"none", "all-visible", "all-frozen"}).always(),
             skewed("first_block", 0, 600), skewed("blocks_left_out", 0, 600), flag("from_start"),
             flag("to_end"), flag("on_error_stop").always(), flag("ignores_toast")}}}),
      .typical_steps = 2,
      .events = {ModifiedTable::growth()},
      .extent = ModifiedTable::extent,
      .script = script,
      .example = example_with({{"verify"}}),
      .rare_cases = {on_a_mixed_map(every_skip, "frozen"), on_a_mixed_map(every_skip, "visible")},
      .callbacks = {"heapcheck_read_stream_next_unskippable"},
      .states = ModifiedTable::states()};
}

}  // namespace streamcheck::targets::amcheck_heap
