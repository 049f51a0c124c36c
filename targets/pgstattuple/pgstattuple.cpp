// pgstattuple(), which reads every block of a table or an index. Its figures are worked out from
// the pages.
#include <fmt/core.h>

#include "framework/fixtures/due_effects.h"
#include "framework/fixtures/example.h"
#include "framework/fixtures/indexed_table.h"
#include "framework/fixtures/read_only_steps.h"
#include "framework/fixtures/scan_under_way.h"

namespace streamcheck::targets::pgstattuple {
namespace {

using namespace fixtures;

// Before 18, room for one more line pointer does not count as free.
constexpr const char* definitions = R"sql(
CREATE FUNCTION free_bytes(page bytea) RETURNS int LANGUAGE sql STABLE
  RETURN greatest(uint16_at(page, 14) - uint16_at(page, 12)
                  - 4 * (current_setting('server_version_num')::int < 180000)::int, 0);
)sql";

constexpr const char* table_columns =
    "table_len, tuple_count, tuple_len, dead_tuple_count, dead_tuple_len, free_space";
constexpr const char* table_prediction = R"sql(
  SELECT pg_relation_size('t'),
         count(*) FILTER (WHERE NOT is_deleted), coalesce(sum(bytes) FILTER (WHERE NOT is_deleted), 0),
         count(*) FILTER (WHERE is_deleted), coalesce(sum(bytes) FILTER (WHERE is_deleted), 0),
         (SELECT coalesce(sum(free_bytes(page)), 0) FROM pages_of('t'))
  FROM items_of('t') WHERE bytes > 0)sql";

constexpr const char* index_columns = "table_len, tuple_count + dead_tuple_count, free_space";

struct Method {
  IndexKind kind;
  std::string is_unused;  // of a page that has been written
  std::string is_a_leaf;
  std::string high_keys = "0";
};

Method method_of(const Values& fixture) {
  const std::string& name = fixture.word("method");
  if (name == "hash")
    return {hash_index(), fmt::format("{} = 0", hash_page_type),
            fmt::format("{} IN (1, 2)", hash_page_type)};
  if (name == "gist") return {gist_index(), "false", "uint16_at(page, 8188) & 1 > 0"};
  return {btree_index(), fmt::format("{} & 20 > 0", btree_flags),
          fmt::format("{} & 1 > 0", btree_flags), fmt::format("({} > 0)::int", btree_next_block)};
}

// Block 0 is left out, although in a GiST index it is the root.
std::string index_prediction(const Method& method) {
  return fmt::format(R"sql(
    SELECT pg_relation_size('i'),
           coalesce(sum(CASE WHEN is_new(page) OR {0} THEN 0 WHEN {1} THEN item_count(page) - {2} END), 0),
           coalesce(sum(CASE WHEN is_new(page) OR {0} THEN 8192 WHEN {1} THEN free_bytes(page) END), 0)
    FROM pages_of('i') WHERE block > 0)sql",
                     method.is_unused, method.is_a_leaf, method.high_keys);
}

Statement report(const Method& method, bool of_the_index, const Entry& step) {
  const std::string from = fmt::format(" FROM pgstattuple('{}')", of_the_index ? "i" : "t");
  const std::string& columns = step.values.word("columns");
  if (columns == "all")
    return observe(of_the_index ? "index-report" : "table-report", "SELECT *" + from);
  if (!of_the_index)
    return predict("table-report", fmt::format("SELECT {}{}", table_columns, from),
                   table_prediction);
  // It must measure an index again until that has stopped growing.
  if (columns == "size")
    return expect("index-report", "SELECT table_len - pg_relation_size('i')" + from, {"0"});
  return predict("index-report", fmt::format("SELECT {}{}", index_columns, from),
                 index_prediction(method));
}

Script script(const Case& tested) {
  const Method method = method_of(tested.fixture);
  const bool of_the_index = tested.fixture.word("of") == "index";
  Script script = IndexedTable(method.kind, tested.fixture).script();
  if (const Number pages = tested.fixture.number("new_table_pages"); pages > 0)
    script.setup.push_back({fmt::format("SELECT add_new_pages('t', {})", pages)});
  // Sets the hint bits, and prunes nothing.
  script.setup.push_back({"ANALYZE t (id)"});
  script.setup += as_if_half_scanned(tested.fixture);
  script.examined_relation = of_the_index ? 1 : 0;
  script.due = of_the_index ? effects_of_a_bulk_read : DueEffects{.interrupt_checks = true};
  if (!of_the_index) {
    script.states_query =
        states_query({never_written_page,
                      {"empty-page", "NOT is_new(page) AND uint16_at(page, 14) = 8192"},
                      {"dead-rows", "EXISTS (SELECT FROM items_of('t') WHERE is_deleted)"}},
                     "pages_of('t')");
  }
  add_read_only_steps(script, tested, of_the_index ? "i" : "t",
                      [&](const Entry& step) { return report(method, of_the_index, step); });
  return script;
}

// New rows may land on pages that the scan has yet to reach.
EventKind growth() {
  EventKind event = IndexedTable::growth(btree_index());
  event.races = true;
  event.sql = [](const Case& tested, Values values) {
    values["relation"] = "i";
    return IndexedTable::growth(method_of(tested.fixture).kind).sql(tested, values);
  };
  return event;
}

// A row of GiST's fixture is wide, so its table has about as many blocks as its index.
const Values wide_rows{{"method", "gist"}, {"of", "table"}};

Case awkward_table() {
  Case tested = example_with({{"call"}}, wide_rows)(1);
  tested.fixture.merge(Values{{"vacuumed_percent", Number{30}},
                              {"dead_from_percent", Number{70}},
                              {"dead_percent", Number{5}},
                              {"new_table_pages", Number{2}}});
  return tested;
}

Case growing_index() {
  return {.fixture = {{"blocks", example_blocks}, {"of", "index"}},
          .steps = {{"call", {{"columns", "size"}}}},
          .events = {{"grow", {{"relation", "i"}, {"block", Number{9}}, {"blocks", Number{30}}}}}};
}

}  // namespace

Target target() {
  return {.name = "pgstattuple",
          .summary = "pgstattuple() on tables, and on B-tree, hash and GiST indexes",
          .extensions = {"pgstattuple", "pageinspect"},
          .definitions = definitions,
          .relations = {"t", "i"},
          .fixture = IndexedTable::parameters(400) +
                     Parameters{choice("of", {"table", "index"}).always(),
                                choice("method", {"btree", "hash", "gist", "gist"}).always(),
                                among("new_table_pages", {0, 1, 2, 40}).in_c(), scan_under_way()},
          .steps = read_only_actions(
              {{"call", {choice("columns", {"predicted", "predicted", "all", "size"})}}}),
          .typical_steps = 2,
          .events = {growth()},
          .extent = IndexedTable::extent,
          .script = script,
          .example = example_with({{"call"}}, wide_rows),
          .rare_cases = {awkward_table(), growing_index(), with_a_scan_under_way(awkward_table())},
          .fixed_in_openings = {"vacuumed_percent"},
          .states = {"deleted-page", "overflow-page"},
          .due_states = {{"dead-rows"}, {"empty-page"}, {"never-written-page"}}};
}

}  // namespace streamcheck::targets::pgstattuple
