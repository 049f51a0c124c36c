// Sequential scans: scroll cursors, rescans, growth across NBuffers/4, synchronized and parallel
// scans, and table_rescan_set_params().
#include <fmt/core.h>

#include "framework/fixtures/example.h"
#include "framework/fixtures/scan_program.h"
#include "framework/model/cases/fixed_settings.h"
#include "framework/schema/actors.h"

namespace streamcheck::targets::seq_scan {
namespace {

using namespace fixtures;

constexpr const char* definitions = R"sql(
CREATE FUNCTION rescan_with_params(regclass, strategies text, page_mode bool, rows int)
  RETURNS SETOF int LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_rescan_with_params';
CREATE FUNCTION reverse_by_tuples(regclass, rows int)
  RETURNS SETOF int LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_reverse_by_tuples';
CREATE FUNCTION scan_location(regclass)
  RETURNS int LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_scan_location';
CREATE FUNCTION rewind_moves_the_first_row(rows int) RETURNS bool LANGUAGE plpgsql
  SET synchronize_seqscans = on AS $$
DECLARE
  scan SCROLL CURSOR FOR SELECT ctid FROM t;
  first tid;
  again tid;
BEGIN
  OPEN scan;
  FETCH scan INTO first;
  MOVE FORWARD rows IN scan;
  FETCH FIRST FROM scan INTO again;
  CLOSE scan;
  RETURN first IS DISTINCT FROM again;
END $$;
)sql";

// A crash leaves older ones behind.
constexpr const char* scan_of_foreign_table = R"sql(DO $$
DECLARE seen int8;
BEGIN
  EXECUTE format('SELECT count(*) FROM %s', (SELECT max(oid)::regclass FROM pg_class
                                             WHERE relname = 'theirs')) INTO seen;
  PERFORM set_config('streamcheck.answer', seen || ' rows', true);
EXCEPTION WHEN feature_not_supported THEN
  PERFORM set_config('streamcheck.answer', 'refused', true);
END $$; SELECT current_setting('streamcheck.answer'))sql";

void add_set_params(ScanProgram& program, const Values& values) {
  const std::string& strategies = values.word("strategies");
  const Numbers ids = program.ids_of(sequential_scan());
  const Number count = std::min(values.number("rows"), std::ssize(ids));
  Rows rows;
  for (Number scans = std::ranges::count(strategies, '-') + 1; scans > 0; --scans) {
    for (Number index = 0; index < count; ++index) rows.push_back(std::to_string(ids[index]));
  }
  program.add(expect("set-params",
                     fmt::format("SELECT rescan_with_params('t', '{}', {}, {})", strategies,
                                 !values.flag("tuple_at_a_time"), values.number("rows")),
                     rows));
}

void add_reversal(ScanProgram& program, const Values& values) {
  Cursor cursor(program.ids_of(sequential_scan()));
  Rows rows;
  for (const Number count : {values.number("rows"), -values.number("rows")}) {
    for (const Number id : cursor.fetch(count)) rows.push_back(std::to_string(id));
  }
  program.add(expect(
      "reverse", fmt::format("SELECT reverse_by_tuples('t', {})", values.number("rows")), rows));
}

void report_location(ScanProgram& program, Number block) {
  program.add(observe("synchronize", fmt::format("SELECT report_scan_location('t', {})", block),
                      Compare::ignored));
}

void add_scan_from(ScanProgram& program, Number block, bool is_synchronized) {
  report_location(program, block);
  program.add_unordered("synchronized", sequential_scan(),
                        {{"synchronize_seqscans", is_synchronized ? "on" : "off"}});
}

// The scan has reported another location by then, and must not take that up.
void add_synchronized_rewind(ScanProgram& program, const Values& values) {
  program.keep_from_copies();
  report_location(program, values.number("block"));
  program.add(
      check("synchronized-rewind",
            fmt::format("SELECT WHERE rewind_moves_the_first_row({})", values.number("rows"))));
}

// A backend that starts without a file of cached catalog entries scans pg_class for them, before
// it can look anything up. Once rewritten, a catalog has a file number like any table's.
void add_start_after_a_rewrite(ScanProgram& program) {
  program.add_to_setup({{"VACUUM FULL pg_class"}});
  program.add_with({{"debug_parallel_query", "on"}, {"max_parallel_workers_per_gather", "1"}},
                   expect("new-backend", "SELECT 1", {"1"}));
}

// A location past the end stands for block 0, and stays until a synchronized scan reports another:
// one in every 16 blocks, and 0 at its end.
void add_location_check(ScanProgram& program, const Case& tested, bool is_synchronized) {
  if (may_be_disturbed(tested)) return;
  program.keep_from_copies();
  const std::string reports = fmt::format(
      "(SELECT {} AND blocks_in('t') > setting::int / 4 FROM pg_settings WHERE name = "
      "'shared_buffers')",
      is_synchronized && !HeapTable(tested.fixture).temporary());
  add_scan_from(program, max_block_number, is_synchronized);
  program.add(
      check("scan-location",
            fmt::format("SELECT WHERE scan_location('t') <> CASE WHEN {} THEN 0 ELSE {} END",
                        reports, max_block_number)));
  program.add(observe("synchronize",
                      fmt::format("SELECT report_scan_location('t', {}); SET LOCAL "
                                  "synchronize_seqscans = {}; SELECT FROM t WHERE "
                                  "(ctid::text::point)[0] > 16 LIMIT 1; SET LOCAL "
                                  "synchronize_seqscans = DEFAULT",
                                  max_block_number, is_synchronized),
                      Compare::ignored));
  program.add(check("scan-location", fmt::format("SELECT WHERE (scan_location('t') = {}) = {}",
                                                 max_block_number, reports)));
}

void add_foreign_table(ScanProgram& program) {
  program.add_to_setup(
      {{.sql = "CREATE TEMPORARY TABLE IF NOT EXISTS theirs AS SELECT generate_series(1, 1000)",
        .session = Session::second}});
  program.add(expect("foreign-temporary-table", scan_of_foreign_table, {"refused"}));
  // The rows are still in their owner's buffers, and the file holds empty pages.
  program.predict_for_last_step("seq-scan/expected-result/foreign-temporary-table-is-read",
                                {"0 rows"});
}

Script script(const Case& tested) {
  ScanProgram program(tested, sequential_scan());
  program.owe_predicate_locks();
  for (const Entry& step : tested.steps) {
    program.apply(step);
    program.apply_query(step, sequential_scan());
    if (step.kind == "open") program.open(0, sequential_scan());
    if (step.kind == "set-params") add_set_params(program, step.values);
    if (step.kind == "reverse") add_reversal(program, step.values);
    if (step.kind == "synchronized") add_scan_from(program, step.values.number("block"), true);
    if (step.kind == "scan-location")
      add_location_check(program, tested, step.values.flag("synchronized"));
    if (step.kind == "synchronized-rewind") add_synchronized_rewind(program, step.values);
    if (step.kind == "start-after-rewrite") add_start_after_a_rewrite(program);
    if (step.kind == "foreign-temporary-table") add_foreign_table(program);
  }
  return program.script();
}

std::vector<Action> own_actions() {
  return {
      {"open", {}, 1},
      {"set-params",
       {choice("strategies", {"on-off", "off-on", "on-on", "on-off-on", "off-on-off"}).always(),
        flag("tuple_at_a_time"), skewed("rows", 1, 2000).always()},
       2,
       false,
       true},
      {"reverse", {skewed("rows", 1, 500).always()}, 1, false, true},
      {"synchronized", {block("block")}, 1, false, true},
      {"scan-location", {flag("synchronized").always()}, 1, false, true},
      {"synchronized-rewind", {block("block"), skewed("rows", 1, 2000).always()}, 1, false, true},
      {"start-after-rewrite", {}, 0},
      {"foreign-temporary-table", {}, 1}};
}

Case reversals_and_a_foreign_table() {
  return {.fixture = {{"blocks", example_blocks}},
          .steps = {{"fetch", {{"count", Number{20}}}},
                    {"fetch", {{"count", Number{9}}, {"backward", true}}},
                    {"fetch", {{"all", true}}},
                    {"foreign-temporary-table"}}};
}

Case larger_than_a_quarter_of_the_pool() {
  return {.fixture = {{"blocks", default_pool_blocks / 4 + 1}},
          .steps = {{"scan-location"},
                    {"scan-location", {{"synchronized", true}}},
                    {"synchronized-rewind", {{"rows", Number{40}}}},
                    {"reverse", {{"rows", Number{40}}}}}};
}

Case after_a_rewrite_of_the_catalog() {
  return {.fixture = {{"blocks", Number{1}}}, .steps = {{"start-after-rewrite"}, {"query"}}};
}

// The consumer needs local buffers of its own while the look-ahead could take them all.
Case toasted_and_temporary() {
  return {.settings = {{"temp_buffers", Number{100}}, {"effective_io_concurrency", Number{1000}}},
          .fixture = {{"blocks", Number{300}}, {"persistence", "temporary"}, {"toasted", true}},
          .steps = {{"query"}}};
}

Case killed_in_mid_scan() {
  return {.fixture = {{"blocks", Number{20}}},
          .steps = {{"query"}},
          .faults = {{"crash", {{"place", "block"}, {"call", Number{5}}}}}};
}

// Apart from the others, since a known bug makes an assertion build abort.
Case rescan_without_its_ring() {
  return {.fixture = {{"blocks", default_pool_blocks / 4 + 1}},
          .steps = {{"set-params", {{"rows", Number{40}}}}}};
}

// From 4096 blocks on, a parallel scan hands out several at a time.
Case parallel_in_chunks() {
  Case rare{.fixture = {{"blocks", Number{1100}}},
            .steps = Entries(3, {"grow", {{"blocks", Number{1100}}}})};
  rare.steps.push_back({"parallel"});
  return rare;
}

// The pool is so small that a backend's share of it is no buffer at all.
Case rescan_into_a_ring() {
  return {
      .settings = {{"shared_buffers", Number{32}}, {"max_connections", Number{100}}},
      .fixture = {{"blocks", Number{2}}},
      .steps = {
          {"fetch"}, {"grow", {{"blocks", Number{20}}}}, {"rewind"}, {"fetch", {{"all", true}}}}};
}

}  // namespace

Target target() {
  return {
      .name = "seq-scan",
      .summary = "sequential scans: cursors, rescans, growth, synchronized and parallel",
      .definitions = definitions,
      .relations = {"t", "t:toast"},
      .fixture = HeapTable::parameters(0, 1100),
      .steps = ScanProgram::actions() + ScanProgram::query_actions({}) + own_actions(),
      .some_cases_have_a_ring = true,
      .survives_zeroed_pages = true,
      .share_of_time = 4,
      .events = {HeapTable::growth()},
      .actors = {HeapTable::truncation()},
      .extent = HeapTable::extent,
      .script = script,
      .example = example_with({{"query"}}),
      .rare_cases = {ScanProgram::rare_case({}), ScanProgram::beside_a_writer({}),
                     reversals_and_a_foreign_table(), larger_than_a_quarter_of_the_pool(),
                     toasted_and_temporary(), rescan_without_its_ring(), rescan_into_a_ring(),
                     parallel_in_chunks(), killed_in_mid_scan(), after_a_rewrite_of_the_catalog()},
      .callbacks = {"heap_scan_stream_read_next_serial", "heap_scan_stream_read_next_parallel"},
      .due_states = ScanProgram::due_states(),
      .mutants = {
          {"pin-limit-falls-to-zero", "no-early-end",
           "after a change of strategy the pin limit may be 0, and the stream ends",
           MutantPlace::probe},
          {"short-read-counted-whole", "short-reads-invisible",
           "the buffer manager takes a short read for a whole one", MutantPlace::probe},
          {"eio-ends-stream", "errors-surface", "a failed read ends the stream without an error",
           MutantPlace::probe},
          {"strategy-dropped", "current-strategy",
           "the stream forgets the strategy that it is given", MutantPlace::probe},
          {"buffers-bypass-ring", "ring-footprint",
           "reads take their buffers from outside the ring", MutantPlace::probe},
          {"reads-not-counted", "same-side-effects",
           "the stream's reads are missing from the I/O statistics", MutantPlace::probe},
          {"failure-lost-when-awaited", "errors-surface",
           "a failed read that another backend waits for gives pages of zeroes",
           MutantPlace::probe},
          {"second-failure-lost", "errors-surface",
           "a read that fails for the second time gives pages of zeroes", MutantPlace::probe},
          {"block-lost-after-meeting-a-read", "any-schedule",
           "a stream that has met another backend's read skips a block", MutantPlace::probe},
          {"pin-kept-after-meeting-a-read", "clean-reset",
           "a stream that has met another backend's read keeps a pin", MutantPlace::probe},
          {"cancel-lost-in-a-wait", "errors-surface",
           "a cancel that comes before a wait for a read is forgotten", MutantPlace::probe},
          {"exit-crashes-with-an-open-stream", "no-crash",
           "a backend that is told to exit crashes if it has a stream open", MutantPlace::probe},
          {"out-of-memory-ends-stream", "errors-surface",
           "the callback ends the stream if it gets no memory", MutantPlace::probe},
          {"failed-open-means-empty", "errors-surface",
           "a relation whose file cannot be opened counts as empty", MutantPlace::probe},
          {"io-worker-crashes-as-it-exits", "no-crash",
           "an I/O worker crashes when it is told to exit", MutantPlace::probe},
          {"page-spoilt-on-disk-for-a-moment", "errors-surface",
           "each block is overwritten on disk, without WAL, and then put back", MutantPlace::probe},
          {"move-passes-a-block", "same-result",
           "MOVE leaves out a block, and so counts too few rows", MutantPlace::probe}}};
}

}  // namespace streamcheck::targets::seq_scan
