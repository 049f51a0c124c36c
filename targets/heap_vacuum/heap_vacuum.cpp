// VACUUM's two passes over a table: page skipping, several rounds of index vacuuming, parallel
// workers, eager freezing, and the failsafe in mid-scan.
#include <fmt/core.h>

#include <numeric>

#include "framework/evidence/runs.h"
#include "framework/fixtures/due_effects.h"
#include "framework/fixtures/example.h"
#include "framework/fixtures/indexed_table.h"
#include "framework/fixtures/modified_table.h"
#include "framework/model/cases/segments.h"
#include "framework/schema/actors.h"

namespace streamcheck::targets::heap_vacuum {
namespace {

using namespace fixtures;

// VACUUM freezes eagerly only in a table of two regions or more.
constexpr Number eager_table_blocks = 2 * 4096;

constexpr Number blocks_of_a_map_page = 32'672;

constexpr const char* definitions = R"sql(
  CREATE FUNCTION blocks_reported_by_vacuum() RETURNS int8
    LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_blocks_reported_by_vacuum';
)sql";

Values sized(Values fixture) {
  if (fixture.word("size") == "eager")
    fixture["blocks"] = fixture.number("blocks") + eager_table_blocks;
  // A hole puts the rows on both sides of the end of the visibility map's first page.
  const Number segment_blocks = segment_blocks_of(fixture);
  if (fixture.word("size") == "two-map-pages" && segment_blocks > blocks_of_a_map_page) {
    fixture["blocks_before_segment_end"] =
        segment_blocks - blocks_of_a_map_page + fixture.number("blocks") / 2;
  }
  return fixture;
}

Statements indexes(Number count) {
  Statements statements;
  for (Number index = 1; index <= count; ++index) {
    statements.push_back(
        {fmt::format("CREATE INDEX i{} ON t ({})", index, index == 1 ? "id" : "key")});
  }
  return statements;
}

// Only the first blocks then have rows that are not frozen, so the map has runs of both kinds.
Statements rewritten_after_freezing(const HeapTable& heap, Number percent) {
  const Number blocks = heap.blocks * percent / 100;
  if (blocks == 0) return {};
  return {{fmt::format("DELETE FROM t WHERE id <= {}", blocks * heap.rows_per_block)},
          {"VACUUM (FREEZE, INDEX_CLEANUP on, TRUNCATE false) t"},
          {heap.insert(1, blocks)}};
}

Statements is_sound(const ModifiedTable& table, const Case& tested) {
  const Numbers ids = table.live_ids();
  Statements checks{
      check("visibility-map", "SELECT pg_check_visible('t') UNION ALL SELECT pg_check_frozen('t')"),
      check("amcheck", "SELECT * FROM verify_heapam('t')"),
      expect(
          "rows", "SELECT count(*), coalesce(sum(id), 0) FROM t WHERE id > 0",
          {fmt::format("{}|{}", ids.size(), std::accumulate(ids.begin(), ids.end(), Number{0}))})};
  if (tested.fixture.number("indexes") == 0) return checks;
  checks += index_matches_table("i1");
  // A HOT update leaves a row that has no entry of its own.
  if (may_happen(tested, "update"))
    std::erase_if(checks,
                  [](const Statement& each) { return each.label == "row-without-an-entry"; });
  return checks;
}

// A page that was never written stays out of the map.
Statements has_done_its_job(const Values& fixture) {
  if ((fixture.flag("skips_indexes") || fixture.flag("may_bypass_indexes")) &&
      fixture.number("indexes") > 0) {
    return {check("dead-row-left", "SELECT address FROM items_of('t') WHERE is_deleted")};
  }
  return {
      check("dead-row-left", "SELECT address FROM items_of('t') WHERE is_stub OR is_deleted"),
      check("page-left-unmarked",
            fmt::format("SELECT block FROM pages_of('t'), pg_visibility_map('t', block) WHERE "
                        "NOT is_new(page) AND NOT {}",
                        fixture.flag("freeze") ? "all_frozen" : "all_visible")),
      // While the map has one bottom page, the root of its top page repeats that page's.
      check("free-space-map",
            "SELECT FROM pg_relation_size('t', 'fsm') bytes WHERE CASE bytes WHEN 3 * 8192 THEN "
            "get_byte(get_raw_page('t', 'fsm', 0), 28) <> get_byte(get_raw_page('t', 'fsm', 2), "
            "28) END"),
      check("progress", "SELECT WHERE blocks_reported_by_vacuum() < blocks_in('t')"),
      check("relpages",
            "SELECT relpages FROM pg_class WHERE oid = 't'::regclass AND relpages <> "
            "blocks_in('t')")};
}

Rows passes_of(const Run& run) {
  const auto streams = std::ranges::count_if(run.trace, [](const TraceRecord& record) {
    return record.mark == Mark::begin && record.relation == 0;
  });
  Rows states = streams > 2 ? Rows{"several-index-passes"} : Rows{};
  for (const std::string& warning : run.warnings) {
    if (warning.find("failsafe") != std::string::npos) states.emplace_back("failsafe");
  }
  return states;
}

// VACUUM skips all-visible blocks only in long runs.
Rows skips_of(const Values& fixture, const Run& run) {
  const std::vector<StreamTrace> streams = streams_of(run);
  const auto first_pass = std::ranges::find_if(
      streams, [](const StreamTrace& stream) { return stream.front().relation == 0; });
  if (first_pass == streams.end()) return {};
  const std::set<Number> read = visited_blocks({.trace = *first_pass});
  const bool has_skipped = std::ssize(read) < run.relations.front().blocks_before;
  Rows states = has_skipped ? Rows{"long-run-skipped"} : Rows{};
  const bool may_skip = !fixture.flag("every_page") && !fixture.flag("freeze");
  const auto was_read = [&](const std::string& block) { return read.contains(std::stoll(block)); };
  const auto visible_and_read = std::ranges::count_if(run.survey, was_read);
  // The last block is always read. Eager freezing stops at a fifth of the unfrozen blocks.
  if (may_skip && fixture.word("size") == "plain" && visible_and_read > 1)
    states.emplace_back("short-run-read");
  if (may_skip && fixture.word("size") == "eager" && has_skipped &&
      visible_and_read >= std::ssize(run.survey) / 5)
    states.emplace_back("eager-freezing-at-its-cap");
  return states;
}

// A baseline may read more than is due, so the comparison allows fewer visits.
std::optional<Shortfall> skipped_a_page(const Run& run) {
  const Number visited = std::ssize(visited_blocks(run));
  if (visited >= run.relations.front().blocks_after) return {};
  return Shortfall{"page-skipped",
                   fmt::format("VACUUM (DISABLE_PAGE_SKIPPING) reads {} of the table's {} blocks",
                               visited, run.relations.front().blocks_after)};
}

// Each look at all pages would take as long as the VACUUM.
Script without_reading_the_hole(Script script) {
  script.effect = Effect::changes;
  script.states_query.clear();
  const auto reads_all_pages = [](const Statement& each) {
    return each.label != "visibility-map" && each.label != "rows" && each.label != "statistics";
  };
  std::erase_if(script.observations, reads_all_pages);
  std::erase_if(script.observations_after_error, reads_all_pages);
  return script;
}

Script script(const Case& tested) {
  const Values& fixture = tested.fixture;
  const ModifiedTable table(sized(fixture));
  Script script = table.script(
      rewritten_after_freezing(
          table.heap(), fixture.word("size") == "plain" ? fixture.number("young_percent") : 0) +
          indexes(fixture.number("indexes")),
      fixture.flag("deletes_unflushed"));
  script.due = effects_of_vacuum;
  if (fixture.flag("small_memory")) script.setup.push_back({"SET maintenance_work_mem = '64kB'"});
  // In shared memory that small, each page with a dead row costs an index pass with new workers.
  const bool has_too_many_passes = fixture.flag("small_memory") && fixture.word("size") == "eager";
  const bool parallel =
      fixture.flag("parallel") && !table.heap().temporary() && !has_too_many_passes;
  if (parallel)
    script.setup.push_back(
        {"SET max_parallel_maintenance_workers = 1; SET min_parallel_index_scan_size = 0"});
  // The callback then reads how many pages the loop has frozen, and pages may rightly differ.
  const bool freezes_eagerly = fixture.word("size") == "eager";
  if (freezes_eagerly) {
    script.setup.push_back({"SET vacuum_freeze_min_age = 0"});
    script.work_varies = script.layout_varies = Excuse::callback_sees_progress;
  }
  script.effect = freezes_eagerly ? Effect::changes : Effect::maintains;

  // The TOAST table's progress would replace the table's.
  script.steps = {
      observe("vacuum", fmt::format("VACUUM (FREEZE {}, DISABLE_PAGE_SKIPPING {}, INDEX_CLEANUP "
                                    "{}, TRUNCATE {}, PROCESS_TOAST false) t",
                                    fixture.flag("freeze"), fixture.flag("every_page"),
                                    fixture.flag("skips_indexes")        ? "false"
                                    : fixture.flag("may_bypass_indexes") ? "auto"
                                                                         : "true",
                                    fixture.flag("truncate")))};
  if (!freezes_eagerly) {
    script.observations = {observe(
        "statistics",
        "SELECT relpages, reltuples, relallvisible FROM pg_class WHERE oid = 't'::regclass")};
  }
  if (!may_happen(tested, "grow") && !may_happen(tested, "update") &&
      !has_kind(tested.events, "failsafe")) {
    script.observations += has_done_its_job(fixture);
    if (fixture.flag("every_page")) script.expectation = skipped_a_page;
  } else {
    script.unchecked = "what VACUUM must leave is not known after a writer or the failsafe";
  }
  script.observations_after_error = is_sound(table, tested);
  script.observations += script.observations_after_error;
  script.skips_pinned_pages_of = {"t"};
  if (table.heap().first_block > 0) return without_reading_the_hole(std::move(script));
  script.survey_query = "SELECT blkno FROM pg_visibility_map('t') WHERE all_visible";
  script.states_of = [fixture](const Run& run) { return passes_of(run) + skips_of(fixture, run); };
  return script;
}

Parameters parameters() {
  // A large table costs as much as fifty others.
  std::vector<std::string> sizes(100, "plain");
  sizes += {"eager", "two-map-pages"};
  return ModifiedTable::parameters(0, 600) + Parameters{among("indexes", {0, 1, 1, 2}).always(),
                                                        among("young_percent", {0, 0, 10, 40, 70}),
                                                        flag("small_memory").always(),
                                                        flag("freeze"),
                                                        flag("every_page"),
                                                        flag("skips_indexes"),
                                                        flag("may_bypass_indexes"),
                                                        flag("truncate"),
                                                        flag("parallel"),
                                                        choice("size", sizes),
                                                        seldom_set("deletes_unflushed").in_c()};
}

// A reader stops with a pin on a page that must be frozen, so VACUUM has to wait for it.
Case freezing_a_pinned_page() {
  return {.fixture = {{"blocks", Number{20}}, {"freeze", true}},
          .actors = {{"reader", {{"first", Number{9}}, {"count", Number{2}}, {"streamed", true}}}},
          .schedule = {{"block", {{"block", Number{0}}, {"to", Number{1}}}},
                       {"block", {{"actor", Number{1}}, {"block", Number{9}}, {"to", Number{0}}}}}};
}

std::vector<Case> rare_cases() {
  const Values dead_rows_in_the_first_half{{"blocks", Number{100}},
                                           {"map", "visible"},
                                           {"dead_percent", Number{60}},
                                           {"dead_one_in", Number{9}}};
  return {
      {.settings = {{"vacuum_cost_delay", "0.01"}}, .fixture = dead_rows_in_the_first_half},
      // Whole pages become free, and stay, between a run that is not frozen and one that is.
      {.fixture = {{"blocks", Number{110}},
                   {"indexes", Number{1}},
                   {"map", "visible"},
                   {"young_percent", Number{40}},
                   {"dead_from_percent", Number{40}},
                   {"dead_percent", Number{20}}}},
      // The callback has seen a short all-visible run, which is no longer so when it is scanned.
      {.fixture = {{"blocks", Number{30}}, {"map", "visible"}},
       .events = {{"update", {{"block", Number{9}}}}}},
      // The failsafe engages at the first index pass, with most of the table still to read.
      {.settings = {{"maintenance_io_concurrency", Number{3}}, {"io_combine_limit", Number{2}}},
       .fixture = {{"blocks", Number{120}},
                   {"indexes", Number{1}},
                   {"dead_percent", Number{100}},
                   {"small_memory", true}},
       .events = {{"failsafe"}}},
      {.fixture = {{"blocks", Number{40}}, {"map", "frozen"}, {"every_page", true}}},
      // The disk still has the rows of the pages that are cut off.
      {.fixture = {{"blocks", Number{30}},
                   {"dead_from_percent", Number{70}},
                   {"dead_percent", Number{100}},
                   {"truncate", true},
                   {"deletes_unflushed", true}}},
      freezing_a_pinned_page(),
      {.fixture = {{"size", "eager"}, {"map", "visible"}}}};
}

}  // namespace

Target target() {
  return {
      .name = "heap-vacuum",
      .summary = "VACUUM of a table: page skipping, several index passes, the failsafe",
      .extensions = ModifiedTable::extensions() + std::vector<std::string>{"amcheck"},
      .definitions = definitions,
      .relations = {"t"},
      .fixture = parameters(),
      .share_of_time = 3,
      .events = {ModifiedTable::growth(),
                 ModifiedTable::update(),
                 {.name = "failsafe", .action = EventAction::failsafe}},
      .extent = [](const Values& fixture) { return ModifiedTable::extent(sized(fixture)); },
      .script = script,
      .example = example_with({}, {{"indexes", Number{1}}, {"dead_percent", Number{100}}}),
      .rare_cases = rare_cases(),
      .fixed_in_openings = {"size"},
      .callbacks = {"heap_vac_scan_next_block", "vacuum_reap_lp_read_stream_next"},
      .states = ModifiedTable::states() + Rows{"several-index-passes", "failsafe"},
      .due_states = {{"short-run-read"}, {"long-run-skipped"}, {"eager-freezing-at-its-cap", 18}},
      .mutants = {{"failed-write-ignored", "errors-surface",
                   "a page that cannot be written counts as written", MutantPlace::probe}}};
}

}  // namespace streamcheck::targets::heap_vacuum
