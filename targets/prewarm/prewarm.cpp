// pg_prewarm() in buffer mode, on a range of blocks that may cross a segment boundary.
#include <fmt/core.h>

#include "framework/evidence/runs.h"
#include "framework/fixtures/example.h"
#include "framework/fixtures/heap_table.h"
#include "framework/fixtures/read_only_steps.h"
#include "framework/fixtures/side_effect_mutants.h"

namespace streamcheck::targets::prewarm {
namespace {

using namespace fixtures;

Extent range_of(const HeapTable& table, const Values& values) {
  const Number last = table.first_block + table.blocks - 1;
  const Number first = std::clamp(values.number("first_block"), table.first_block, last);
  return {first, std::min(values.number("block_count"), last - first + 1)};
}

// The function counts its own loop, so only the trace shows which blocks it has read.
std::optional<Shortfall> wrong_blocks(const HeapTable& table, const Entries& steps,
                                      const Run& run) {
  for (std::size_t index = 0; index < steps.size(); ++index) {
    if (steps[index].kind != "prewarm") continue;
    const Extent range = range_of(table, steps[index].values);
    const std::set<Number> read = visited_blocks(run, index + 1);
    if (std::ssize(read) == range.blocks && *read.begin() == range.first &&
        *read.rbegin() == range.first + range.blocks - 1)
      continue;
    return Shortfall{"blocks",
                     fmt::format("{} block(s) from block {} on were due, and {} others were read",
                                 range.blocks, range.first, read.size())};
  }
  return {};
}

Script script(const Case& tested) {
  const HeapTable table(tested.fixture);
  Script script{
      .setup = table.setup(),
      .due = {.interrupt_checks = true, .maintenance = true, .ring = DueEffects::Ring::never}};
  add_read_only_steps(script, tested, "t", [&](const Entry& step) {
    const Extent range = range_of(table, step.values);
    return expect("prewarm",
                  fmt::format("SELECT pg_prewarm('t', 'buffer', 'main', {}, {})", range.first,
                              range.first + range.blocks - 1),
                  {std::to_string(range.blocks)});
  });
  script.expectation = [table, steps = tested.steps](const Run& run) {
    return wrong_blocks(table, steps, run);
  };
  return script;
}

}  // namespace

Target target() {
  return {.name = "prewarm",
          .summary = "pg_prewarm() in buffer mode",
          .extensions = {"pg_prewarm"},
          .relations = {"t"},
          .fixture = {relation_size("blocks", 1, 1100),
                      choice("persistence", {"logged", "unlogged", "temporary"}),
                      HeapTable::segment_boundary()},
          .steps = read_only_actions(
              {{"prewarm", {block("first_block"), skewed("block_count", 1, 1'000'000).always()}}}),
          .typical_steps = 3,
          .survives_zeroed_pages = true,
          .events = {HeapTable::growth()},
          .extent = HeapTable::extent,
          .script = script,
          .example =
              [](Number scale) {
                return Case{.fixture = {{"blocks", example_blocks * scale}},
                            .steps = {{"prewarm", {{"block_count", example_blocks * scale}}}}};
              },
          .callbacks = {"block_range_read_stream_cb", "block_range_read_stream_next"},
          .mutants = mutants_of_any_stream()};
}

}  // namespace streamcheck::targets::prewarm
