// ANALYZE. The probe seeds the generator that it samples with, so both sides take the same sample.
#include <fmt/core.h>

#include <cmath>

#include "framework/evidence/runs.h"
#include "framework/fixtures/due_effects.h"
#include "framework/fixtures/example.h"
#include "framework/fixtures/modified_table.h"
#include "framework/fixtures/side_effect_mutants.h"
#include "framework/schema/actors.h"

namespace streamcheck::targets::analyze {
namespace {

using namespace fixtures;

constexpr Number sampled_blocks_per_unit = 300;
constexpr const char* flush_statistics = "SELECT pg_stat_force_next_flush()";

// Whichever blocks are sampled, their number is fixed and their rows scale to the estimate.
std::optional<Shortfall> wrong_sample(const ModifiedTable& table, Number statistics_target,
                                      const Run& run) {
  if (was_disturbed(run) || table.blocks() == 0) return {};
  const std::set<Number> sample = visited_blocks(run, run.steps.size() - 1);
  const Number due = std::min(table.blocks(), statistics_target * sampled_blocks_per_unit);
  if (std::ssize(sample) != due) {
    return Shortfall{"sample-size",
                     fmt::format("{} block(s) were sampled instead of {}", sample.size(), due)};
  }
  const auto rows = std::ranges::count_if(
      table.live_ids(), [&](Number id) { return sample.contains(table.heap().block_of(id)); });
  const double estimate = static_cast<double>(rows * table.blocks()) / static_cast<double>(due);
  const std::string& reported = run.observations.at(0).rows.at(0);
  if (std::abs(std::stod(reported) - estimate) <= 0.5001) return {};
  return Shortfall{"reltuples", fmt::format("reltuples is {}, and the sample's rows make it {:.1f}",
                                            reported, estimate)};
}

Script script(const Case& tested) {
  const ModifiedTable table(tested.fixture);
  const Number statistics_target = tested.fixture.number("statistics_target");
  Script script = table.script();
  script.due = effects_of_vacuum;
  // Each run overwrites what the one before has stored.
  script.setup.push_back({fmt::format("SET default_statistics_target = {}", statistics_target)});
  script.is_unique_in_the_cluster = true;
  if (tested.fixture.flag("inherits")) {
    // Each child gets a stream of its own, and a share of the sample.
    script.setup.push_back(
        {fmt::format("CREATE {}TABLE parent AS SELECT id, key FROM t WHERE id % 3 = 0; ALTER TABLE "
                     "t INHERIT parent",
                     table.heap().temporary() ? "TEMPORARY " : "")});
    script.steps = {observe("analyze-tree", "ANALYZE parent")};
  }
  // ANALYZE takes the counts that the backend has not yet reported off its own.
  script.setup.push_back({flush_statistics});
  script.steps.push_back(observe("analyze", "ANALYZE t (id, key)"));
  script.observations = {
      observe("reltuples", "SELECT reltuples FROM pg_class WHERE oid = 't'::regclass"),
      // A crash leaves temporary tables of the same names behind.
      observe("statistics",
              "SELECT attname, n_distinct, most_common_vals, histogram_bounds, correlation "
              "FROM pg_stats WHERE tablename IN ('t', 'parent') AND schemaname = ANY "
              "(current_schemas(true)) ORDER BY tablename, inherited, attname"),
      observe("flush", flush_statistics, Compare::ignored),
      observe("dead-rows", "SELECT pg_stat_get_dead_tuples('t'::regclass)", Compare::physical)};
  if (may_be_disturbed(tested)) script.unchecked = "the sample is not known after an event";
  script.expectation = [=](const Run& run) { return wrong_sample(table, statistics_target, run); };
  return script;
}

// Blocks are left out, and later rows take the place of earlier ones.
Case with_more_than_its_sample() {
  return {.fixture = {{"blocks", sampled_blocks_per_unit + 20},
                      {"rows_per_block", Number{3}},
                      {"dead_percent", Number{30}},
                      {"inherits", true}}};
}

}  // namespace

Target target() {
  return {
      .name = "analyze",
      .summary = "ANALYZE, sampling every block or some",
      .extensions = ModifiedTable::extensions(),
      .relations = {"t"},
      .fixture = ModifiedTable::parameters(0, 1100) +
                 Parameters{among("statistics_target", {1, 2, 100}).always(), flag("inherits")},
      .events = {ModifiedTable::growth()},
      .extent = ModifiedTable::extent,
      .script = script,
      .example = example_with({}, {{"statistics_target", Number{100}}}),
      .rare_cases = {with_more_than_its_sample()},
      .callbacks = {"block_sampling_read_stream_next"},
      .states = ModifiedTable::states(),
      .mutants = {side_effect_mutant("reports-wrong-progress", "ANALYZE reports one value more")}};
}

}  // namespace streamcheck::targets::analyze
