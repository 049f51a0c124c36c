// log_newpage_range(), which ends the build of a GIN, GiST or SP-GiST index. A page that it misses
// shows only after a crash. A build leaves no page unwritten, so the function is also called
// directly, on an index that has runs of them.
#include <fmt/core.h>

#include "framework/fixtures/example.h"
#include "framework/fixtures/indexed_table.h"
#include "framework/model/outcomes/outcome.h"
#include "framework/schema/actors.h"

namespace streamcheck::targets::log_newpage_range {
namespace {

using namespace fixtures;

constexpr const char* definitions = R"sql(
  CREATE FUNCTION log_pages(regclass, first_block int) RETURNS void
    LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_log_pages';
)sql";

constexpr Number pages_per_record = 32;

IndexKind kind_of(const Values& fixture) {
  const std::string& method = fixture.word("method");
  return method == "gin" ? gin_index() : method == "gist" ? gist_index() : spgist_index();
}

std::optional<Shortfall> unlogged_page(const Rows& due, const Run& run) {
  for (const std::string& block : due) {
    if (std::ranges::count(run.wal_blocks, "i main " + block) > 0) continue;
    return Shortfall{"page-not-in-wal", fmt::format("block {} of the index is not in WAL", block)};
  }
  return {};
}

Rows every_block_of_the_index(const Run& run) {
  Rows blocks;
  for (std::uint32_t block = 0; block < run.relations.front().blocks_after; ++block)
    blocks.push_back(std::to_string(block));
  return blocks;
}

void add_build(Script& script, const IndexedTable& table, const Values& fixture) {
  script.steps = {observe("create-index", table.create_index())};
  // SP-GiST may initialise a page and not dirty it. If that is evicted, it is rightly not logged.
  if (fixture.word("method") == "spgist") {
    script.layout_varies = Excuse::what_is_cached;
    script.must_visit_query = "SELECT block FROM pages_of('i') WHERE NOT is_new(page)";
  }
  script.expectation = [only_written = script.layout_varies.has_value()](const Run& run) {
    return unlogged_page(only_written ? run.must_visit : every_block_of_the_index(run), run);
  };
}

void add_direct_call(Script& script, const Values& fixture) {
  const Number first = fixture.number("first_block");
  // The survey must see what is on disk, and not a page that SP-GiST has left undirtied.
  script.setup.push_back({"SELECT evict('i')"});
  script.steps = {observe("log-pages", fmt::format("SELECT log_pages('i', {})", first))};
  script.survey_query =
      fmt::format("SELECT block FROM pages_of('i') WHERE block >= {} AND NOT is_new(page)", first);
  script.expectation = [](const Run& run) { return unlogged_page(run.survey, run); };
  if (fixture.number("new_pages") > pages_per_record) {
    script.states_of = [](const Run& /*run*/) { return Rows{"empty-run-longer-than-a-record"}; };
  }
}

Script script(const Case& tested) {
  const bool builds = tested.fixture.word("caller") == "create-index";
  const IndexedTable table(kind_of(tested.fixture), tested.fixture);
  Script script = table.script(!builds);
  script.effect = Effect::writes;
  script.due.ring = DueEffects::Ring::never;
  if (builds) {
    add_build(script, table, tested.fixture);
    if (tested.settings.contains("wal_level") && tested.settings.word("wal_level") == "minimal") {
      script.expectation = nullptr;
      script.unchecked = "under wal_level = minimal, a new index need not be in WAL";
    }
  } else {
    add_direct_call(script, tested.fixture);
    if (kind_of(tested.fixture).leaves_pages_undirtied && may_happen(tested, "grow"))
      script.layout_varies = Excuse::what_is_cached;
  }
  script.crashes_before_observing = tested.fixture.flag("crash");
  if (script.crashes_before_observing) script.setup.push_back({"CHECKPOINT"});
  script.observations = index_matches_table();
  return script;
}

// A build keeps writers out, and the event must suit the case's access method.
EventKind growth() {
  EventKind event = IndexedTable::growth(gin_index());
  event.sql = [](const Case& tested, const Values& values) {
    return tested.fixture.word("caller") == "create-index"
               ? ""
               : IndexedTable::growth(kind_of(tested.fixture)).sql(tested, values);
  };
  return event;
}

Parameters parameters() {
  Parameters all = IndexedTable::parameters(200);
  std::erase_if(all, [](const Parameter& parameter) { return parameter.name == "persistence"; });
  return all + Parameters{choice("caller", {"direct", "create-index"}).always(),
                          choice("method", {"gin", "gin", "gist", "spgist"}),
                          skewed("first_block", 0, 40), flag("crash")};
}

}  // namespace

Target target() {
  return {.name = "log-newpage-range",
          .summary = "WAL-logging a new GIN, GiST or SP-GiST index, and recovering it",
          .extensions = {"pageinspect"},
          .definitions = definitions,
          .has_bundled_implementation = true,
          .relations = {"i"},
          .fixture = parameters(),
          .events = {growth()},
          .extent = IndexedTable::extent,
          .script = script,
          .example = example_with({}),
          .rare_cases = {{.fixture = {{"blocks", Number{20}},
                                      {"method", "gist"},
                                      {"new_pages", Number{70}},
                                      {"late_percent", Number{60}}}}},
          .fixed_in_openings = {"caller", "crash", "first_block"},
          .states = {"never-written-page", "empty-run-longer-than-a-record"},
          .mutants = {{"log-newpage-range-accepts-early-end", "no-early-end",
                       "a BufferIsValid test turns an early end into pages that are not logged"},
                      {"log-newpage-range-stops-at-empty-batch", "expected-result",
                       "a batch of pages that were never written is taken for the end"},
                      {"log-newpage-range-drops-last-batch", "expected-result",
                       "the last batch is logged only if it is full"}}};
}

}  // namespace streamcheck::targets::log_newpage_range
