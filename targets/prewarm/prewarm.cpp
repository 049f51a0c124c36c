// pg_prewarm() on a range of blocks that may cross a segment boundary, or on another fork.
#include <fmt/core.h>

#include "framework/evidence/runs.h"
#include "framework/fixtures/example.h"
#include "framework/fixtures/heap_table.h"
#include "framework/fixtures/read_only_steps.h"
#include "framework/fixtures/side_effect_mutants.h"
#include "framework/model/names.h"
#include "framework/schema/actors.h"
#include "framework/schema/settings.h"

namespace streamcheck::targets::prewarm {
namespace {

using namespace fixtures;

class Call {
 public:
  Call(const Case& tested, const Values& values)
      : mode_(tested.fixture.word("mode")), fork_(values.word("fork")) {
    const HeapTable table(tested.fixture);
    const Number end = table.first_block + table.blocks;
    // The hole before a segment's end is not worth reading, and growth would move the end.
    from_start_ = values.flag("from_start") && table.first_block == 0;
    to_end_ = values.flag("to_end") && !may_happen(tested, "grow");
    range_.first =
        from_start_ ? 0 : std::clamp(values.number("first_block"), table.first_block, end - 1);
    range_.blocks = to_end_ ? end - range_.first
                    : values.flag("ends_before_start") && range_.first > 0
                        ? 0
                        : std::min(values.number("block_count"), end - range_.first);
  }

  // A map's size is the server's affair, so it gives the blocks that it has missed.
  [[nodiscard]] Statement statement() const {
    if (fork_ != "main") {
      return observe("prewarm-fork",
                     fmt::format("SELECT blocks, CASE blocks WHEN 0 THEN 0 ELSE blocks - "
                                 "pg_prewarm('t', '{0}', '{1}') END FROM (SELECT "
                                 "pg_relation_size('t', '{1}') / 8192) fork (blocks)",
                                 mode_, fork_));
    }
    const auto bound = [](bool is_open, Number block) {
      return is_open ? "NULL" : std::to_string(block);
    };
    return expect("prewarm",
                  fmt::format("SELECT pg_prewarm('t', '{}', 'main', {}, {})", mode_,
                              bound(from_start_, range_.first),
                              bound(to_end_, range_.first + range_.blocks - 1)),
                  {std::to_string(range_.blocks)});
  }

  // The function counts its own loop, so only the trace shows which blocks it has read.
  [[nodiscard]] std::optional<Shortfall> wrong_blocks(const Run& run, std::size_t step) const {
    const std::string& answer = run.steps.at(step).rows.at(0);
    if (fork_ != "main" && !answer.ends_with("|0"))
      return Shortfall{"fork", "the function does not count every block of the fork " + fork_};
    const Extent due = mode_ != "buffer" ? Extent{}
                       : fork_ == "main" ? range_
                                         : Extent{0, std::stoll(answer)};
    const std::set<Number> read =
        visited_blocks(run, step, static_cast<int>(position_of(faults::fork_names, fork_)));
    if (std::ssize(read) == due.blocks &&
        (read.empty() ||
         (*read.begin() == due.first && *read.rbegin() == due.first + due.blocks - 1)))
      return {};
    return Shortfall{"blocks", fmt::format("{} block(s) of the fork {} from block {} on were due, "
                                           "and {} others were read",
                                           due.blocks, fork_, due.first, read.size())};
  }

 private:
  std::string mode_;
  std::string fork_;
  bool from_start_;
  bool to_end_;
  Extent range_;
};

// A page of another fork has a right checksum too. The header is left out, since it has that.
constexpr const char* map_pages_unlike_their_files = R"sql(
  SELECT fork, block
  FROM unnest('{fsm,vm}'::text[]) fork, generate_series(0, pg_relation_size('t', fork) / 8192 - 1) block
  WHERE substr(get_raw_page('t', fork, block), 25) <>
        pg_read_binary_file(pg_relation_filepath('t') || '_' || fork, block * 8192 + 24, 8168))sql";

Script script(const Case& tested) {
  Script script{
      .setup = HeapTable(tested.fixture).setup(),
      .due = {.interrupt_checks = true, .maintenance = true, .ring = DueEffects::Ring::never}};
  add_read_only_steps(script, tested, "t",
                      [&](const Entry& step) { return Call(tested, step.values).statement(); });
  const auto is_of_a_map = [](const Entry& step) {
    return step.kind == "prewarm" && step.values.word("fork") != "main";
  };
  if (std::ranges::any_of(tested.steps, is_of_a_map) && !may_be_disturbed(tested))
    script.observations = {check("map-page", map_pages_unlike_their_files)};
  // Since 18, mdreadv() asserts on purpose that this setting never meets the end of a file.
  if (tested.fixture.word("mode") == "read" && is_on(tested, "zero_damaged_pages"))
    script.steps.front().sql += "; SET LOCAL zero_damaged_pages = off";
  script.expectation = [tested](const Run& run) -> std::optional<Shortfall> {
    for (std::size_t index = 0; index < tested.steps.size(); ++index) {
      if (tested.steps[index].kind != "prewarm") continue;
      if (auto wrong = Call(tested, tested.steps[index].values).wrong_blocks(run, index + 1))
        return wrong;
    }
    return {};
  };
  return script;
}

Parameters call_parameters() {
  return {block("first_block"),
          skewed("block_count", 1, 1'000'000).always(),
          flag("from_start"),
          flag("to_end"),
          seldom_set("ends_before_start"),
          choice("fork", {"main", "main", "main", "main", "fsm", "vm"})};
}

Case every_fork() {
  return {.fixture = {{"blocks", example_blocks}, {"visibility_map", true}},
          .steps = {{"prewarm", {{"fork", "fsm"}}},
                    {"prewarm", {{"fork", "vm"}}},
                    {"prewarm", {{"from_start", true}, {"to_end", true}}}}};
}

}  // namespace

Target target() {
  return {.name = "prewarm",
          .summary = "pg_prewarm(): ranges, forks and modes",
          .extensions = {"pg_prewarm", "pageinspect"},
          .relations = {"t"},
          .fixture = {relation_size("blocks", 1, 1100),
                      choice("persistence", {"logged", "unlogged", "temporary"}),
                      HeapTable::segment_boundary(), flag("visibility_map"),
                      choice("mode", {"buffer", "buffer", "buffer", "buffer", "buffer", "buffer",
                                      "read", "prefetch"})},
          .steps = read_only_actions({{"prewarm", call_parameters()}}),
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
          .rare_cases = {every_fork()},
          .fixed_in_openings = {"mode"},
          .callbacks = {"block_range_read_stream_cb", "block_range_read_stream_next"},
          .mutants = mutants_of_any_stream()};
}

}  // namespace streamcheck::targets::prewarm
