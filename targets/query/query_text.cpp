#include "targets/query/query_text.h"

#include <fmt/core.h>

#include "framework/model/names.h"

namespace streamcheck::targets::query {
namespace {

using fixtures::HeapTable;

// In these, {0} is the outer source `o`, {1} the inner one `i`, {2} the condition that links them,
// {3} the inner LIMIT and {4} what is measured of the inner rows.
struct Shape {
  const char* name;
  const char* text;
  bool keeps_order;
};

constexpr std::array<Shape, 10> shapes{{
    {"scan", "SELECT id, key FROM {0}", true},
    {"join", "SELECT o.id, sum(i.id) FROM {0} JOIN {1} ON i.key = o.key GROUP BY o.id", false},
    {"outer-join", "SELECT o.id, sum(i.id) FROM {0} LEFT JOIN {1} ON i.key = o.key GROUP BY o.id",
     false},
    {"anti-join",
     "SELECT id, key FROM {0} WHERE NOT EXISTS (SELECT FROM {1} WHERE i.key = o.key AND i.id > "
     "o.id)",
     false},
    {"lateral",
     "SELECT o.id, value FROM {0}, LATERAL (SELECT {4} FROM (SELECT i.id FROM {1} WHERE {2} {3}) "
     "found) measured (value)",
     true},
    {"subplan",
     "SELECT o.id, (SELECT {4} FROM (SELECT i.id FROM {1} WHERE {2} {3}) found) FROM {0}", true},
    {"exists", "SELECT o.id, EXISTS (SELECT FROM {1} WHERE {2} AND i.id > o.id OFFSET 0) FROM {0}",
     true},
    {"not-in", "SELECT o.id, o.id + 1 NOT IN (SELECT id FROM {1}) FROM {0}", true},
    {"union", "SELECT id, key FROM {0} UNION ALL SELECT id, -key FROM {1}", false},
    {"recursive",
     "WITH RECURSIVE walk (id, value) AS (SELECT min(id), 0 FROM {0} UNION ALL SELECT (SELECT "
     "min(i.id) FROM {1} WHERE i.id > walk.id * 2), value + 1 FROM walk WHERE value < 5) TABLE "
     "walk",
     false},
}};

Parameters source_parameters(const std::string& side) {
  return {choice(side, {"t", "t", "u", "p"}).always(),
          choice(side + "_access", {"sequential", "sequential", "indexed", "tid-range", "sample"})
              .always()};
}

// Only an indexed source shows its key as the index has it. sign() leaves out what others add.
std::string table_source(const Values& values, const std::string& side) {
  const std::string& access = values.word(side + "_access");
  return fmt::format("SELECT id, key{} AS key FROM {}{} WHERE sign(id) = 1{}",
                     access == "indexed" ? "" : " + 0", values.word(side),
                     access == "sample" ? " TABLESAMPLE SYSTEM (100)" : "",
                     access == "indexed"     ? " AND key >= 0"
                     : access == "tid-range" ? " AND ctid >= '(0,0)'"
                                             : "");
}

}  // namespace

Parameters Tables::parameters() {
  return {relation_size("blocks", 0, 200), among("rows_per_block", {1, 2, 3, 7}),
          among("u_one_in", {2, 1, 3, 20}), flag("visibility_map")};
}

std::string Tables::condition_of(const std::string& table) const {
  return table == "u"   ? fmt::format("id % {} = 0", u_one_in_)
         : table == "p" ? "id % 2 = 1"
                        : "true";
}

Statements Tables::setup() const {
  const std::string tables =
      fmt::format(R"sql(
    CREATE TABLE u (LIKE t INCLUDING STORAGE) WITH (fillfactor = 10);
    CREATE TABLE p (LIKE t INCLUDING STORAGE) PARTITION BY RANGE (id);
    CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO ({0}) WITH (fillfactor = 10);
    CREATE TABLE p2 PARTITION OF p FOR VALUES FROM ({0}) TO ({1}) WITH (fillfactor = 10);
    CREATE TABLE p3 PARTITION OF p FOR VALUES FROM ({1}) TO (MAXVALUE) WITH (fillfactor = 10);
    INSERT INTO u SELECT * FROM t WHERE {2};
    INSERT INTO p SELECT * FROM t WHERE {3})sql",
                  rows() / 5 + 1, rows() / 2 + 2, condition_of("u"), condition_of("p"));
  return t_.setup() +
         Statements{{tables},
                    {"SELECT count(*) FROM (TABLE u UNION ALL TABLE p) hinted"},
                    {"CREATE INDEX ON t (key); CREATE INDEX ON u (key); CREATE INDEX ON p (key)"}};
}

std::string Tables::series_for(const std::string& table) const {
  return fmt::format("SELECT id, {} AS key FROM generate_series(1, {}) id WHERE {}",
                     HeapTable::key_sql(), rows(), condition_of(table));
}

Parameters Query::parameters() {
  std::vector<std::string> names;
  for (const Shape& shape : shapes) names.emplace_back(shape.name);
  return Parameters{choice("shape", names).always()} + source_parameters("outer") +
         source_parameters("inner") +
         Parameters{among("outer_rows", {4, 1, 10}), flag("by_id").always(),
                    among("inner_limit", {0, 0, 1, 3, 30}).always(), flag("merges").always(),
                    flag("index_scans")};
}

Query::Query(const Tables& tables, const Values& values) {
  const Shape& shape = *find_named(shapes, values.word("shape"));
  const Number limit = values.number("inner_limit");
  // Most shapes read the inner source again for each outer row.
  const Number keys =
      shape.name == std::string("scan")
          ? HeapTable::key_count
          : HeapTable::key_count * values.number("outer_rows") / (tables.rows() + 1) + 1;
  const auto text_over = [&](const std::string& outer, const std::string& inner) {
    return fmt::format(
        fmt::runtime(shape.text),
        fmt::format("(SELECT * FROM ({}) source WHERE key < {}) o", outer, keys),
        "(" + inner + ") i",
        values.flag("by_id") ? "i.id BETWEEN o.id AND o.id + 40" : "i.key >= o.key * 9",
        limit > 0 ? fmt::format("LIMIT {}", limit) : "OFFSET 0",
        // Which rows a LIMIT lets through depends on the plan.
        limit > 0 ? "count(*)" : "sum(id)");
  };
  sql = text_over(table_source(values, "outer"), table_source(values, "inner"));
  model =
      text_over(tables.series_for(values.word("outer")), tables.series_for(values.word("inner")));

  const auto on_if = [](bool is_on) { return is_on ? "on" : "off"; };
  settings = {{"enable_seqscan", "off"},
              {"enable_indexscan", on_if(values.flag("index_scans"))},
              {"enable_bitmapscan", on_if(!values.flag("index_scans"))},
              {"enable_nestloop", on_if(shape.keeps_order)},
              {"enable_hashjoin", on_if(!values.flag("merges"))},
              {"enable_mergejoin", on_if(values.flag("merges"))}};
  comes_in_order = shape.keeps_order &&
                   !(values.flag("index_scans") && values.word("outer_access") == "indexed");
}

}  // namespace streamcheck::targets::query
