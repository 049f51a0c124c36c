// Index and index-only scans, whose heap reads a patch may stream. Each step's rows follow from
// the model of keyed_table.h.
#include <fmt/core.h>

#include <numeric>

#include "framework/fixtures/cursor.h"
#include "framework/fixtures/example.h"
#include "framework/fixtures/planned_queries.h"
#include "framework/fixtures/read_only_steps.h"
#include "framework/fixtures/stream_shapes.h"
#include "targets/index_scan/keyed_table.h"

namespace streamcheck::targets::index_scan {
namespace {

using namespace fixtures;

// A join of many equal keys would give millions.
constexpr Number most_joined_rows = 3000;

const PlanStates plan_states{{"index-only-scan", "Index Only Scan"},
                             {"backward-scan", "Scan Backward"},
                             {"array-keys", "Index Cond: .key = ANY"},
                             {"mark-and-restore", "Merge Join (?!.*(Materialize|Sort))"},
                             {"rescans", "Nested Loop"}};

Settings planner_settings_for(const Entry& step) {
  Settings settings = parallel_settings(step.kind == "parallel");
  for (const char* name : {"seqscan", "sort", "hashjoin", "material"})
    settings[std::string("enable_") + name] = "off";
  settings["enable_bitmapscan"] = step.kind == "bitmap" ? "on" : "off";
  settings["enable_indexscan"] = step.kind == "bitmap" ? "off" : "on";
  settings["enable_nestloop"] = step.kind == "merge-join" ? "off" : "on";
  return settings;
}

// One range of keys, in the terms of the table's access method.
class KeyScan {
 public:
  KeyScan(const KeyedTable& table, const Values& values)
      : table_(&table),
        first_(table.key_at_percent(values.number("from_percent"))),
        last_(table.method() == "hash" ? first_
                                       : first_ + table.key_at_percent(values.number("percent"))),
        is_index_only_(values.flag("index_only")),
        is_descending_(values.flag("descending") && table.method() == "btree"),
        is_unbounded_(values.flag("unbounded") && table.method() == "btree" && first_ == 0 &&
                      values.number("percent") == 100) {}

  // `shift` is SQL for a number that moves the range.
  [[nodiscard]] std::string condition(const std::string& shift = "0") const {
    const std::string range = table_->method() == "hash" ? "key = {0} + {2}"
                              : table_->has_points()
                                  ? "spot <@ box(point({0} + {2}, 0), point({1} + {2}, 0))"
                                  : "key BETWEEN {0} + {2} AND {1} + {2}";
    return fmt::format(fmt::runtime(range), first_, last_, shift) + " AND " + key() + " % 2 = 0";
  }

  // With no key to search for, a scan begins at an end of the index.
  [[nodiscard]] std::string in_order() const {
    return select(is_unbounded_ ? "key % 2 = 0" : condition(), true);
  }

  [[nodiscard]] std::string among_every(Number keys) const {
    return fmt::format("key = ANY (ARRAY(SELECT generate_series({}, {}, {})))", first_, last_,
                       2 * keys);
  }

  [[nodiscard]] std::string select(const std::string& where, bool is_ordered) const {
    const char* order = !is_ordered || table_->method() == "hash" ? ""
                        : table_->has_points() ? " ORDER BY spot <-> point(-1, 0)"
                        : is_descending_       ? " ORDER BY t.key DESC"
                                               : " ORDER BY t.key";
    // A build may rightly refuse an index-only scan that is ordered by distance.
    const std::string column = gives_ids(is_ordered) ? "id"
                               : is_index_only_ && !(is_ordered && table_->has_points())
                                   ? key()
                                   : key() + " + 0 * id";
    return fmt::format("SELECT {} FROM t WHERE {}{}", column, where, order);
  }

  [[nodiscard]] Rows rows(bool is_ordered, Number shift = 0, Number every = 1) const {
    Rows rows;
    for (const KeyedRow& row : table_->rows_between(first_ + shift, last_ + shift)) {
      if ((row.key - first_ - shift) / 2 % every == 0)
        rows.push_back(std::to_string(gives_ids(is_ordered) ? row.id : row.key));
    }
    if (is_descending_) std::ranges::reverse(rows);
    return rows;
  }

  [[nodiscard]] std::string self_join(bool by_array) const {
    const std::string range =
        by_array ? among_every(1) : fmt::format("key BETWEEN {} AND {}", first_, last_);
    return fmt::format(
        "SELECT a.{0} + b.{0} FROM t a JOIN t b USING (key) WHERE a.{1} AND b.{1} AND "
        "a.key % 2 = 0 ORDER BY a.key LIMIT {2}",
        is_index_only_ ? "key" : "id", range, most_joined_rows);
  }

  [[nodiscard]] Rows joined_rows() const {
    const std::vector<KeyedRow> all = table_->rows_between(first_, last_);
    Rows rows;
    for (const KeyedRow& outer : all) {
      for (auto inner = std::ranges::lower_bound(all, outer.key, {}, &KeyedRow::key);
           inner != all.end() && inner->key == outer.key; ++inner) {
        if (std::ssize(rows) == most_joined_rows) return rows;
        rows.push_back(std::to_string(is_index_only_ ? 2 * outer.key : outer.id + inner->id));
      }
    }
    return rows;
  }

 private:
  [[nodiscard]] std::string key() const { return table_->has_points() ? "spot[0]::int" : "key"; }

  [[nodiscard]] bool gives_ids(bool is_ordered) const {
    return !is_index_only_ && (!is_ordered || table_->orders_equal_keys());
  }

  const KeyedTable* table_;
  Number first_;
  Number last_;
  bool is_index_only_;
  bool is_descending_;
  bool is_unbounded_;
};

Parameters scan_parameters() {
  return {among("from_percent", {0, 0, 10, 50, 90}).always(),
          among("percent", {100, 100, 30, 5}).always(), flag("index_only").always(),
          flag("descending").always(), flag("unbounded")};
}

Rows up_to(Number limit, Rows rows) {
  if (limit > 0 && limit < std::ssize(rows)) rows.resize(limit);
  return rows;
}

std::string limit_of(const Values& values) {
  return values.number("limit") > 0 ? fmt::format(" LIMIT {}", values.number("limit")) : "";
}

class IndexProgram {
 public:
  explicit IndexProgram(const KeyedTable& table) : table_(table) {}

  Statement statement_for(const Entry& step) {
    if (step.kind == "fetch" || step.kind == "rewind" || step.kind == "open")
      return on_the_cursor(step);
    const KeyScan scan(table_, step.values);
    const bool is_a_btree = table_.method() == "btree";
    const auto planned = [&](const std::string& sql, Rows rows, Compare compare = Compare::exact) {
      return expect(step.kind, queries_.add(planner_settings_for(step), sql), std::move(rows),
                    compare);
    };
    if (step.kind == "explain") return explained(scan, step);
    if (step.kind == "merge-join" && is_a_btree)
      return planned(scan.self_join(step.values.flag("by_array")), scan.joined_rows());
    if (step.kind == "rescans") {
      const auto [sql, rows] = rescans(scan, step.values);
      return planned(sql, rows);
    }
    if (step.kind != "query" && (step.kind != "array" || !is_a_btree))
      return planned(scan.select(scan.condition(), false), scan.rows(false), Compare::unordered);
    const Number every = step.values.number_or("every", 1);
    return planned(
        (step.kind == "array" ? scan.select(scan.among_every(every), true) : scan.in_order()) +
            limit_of(step.values),
        up_to(step.values.number("limit"), scan.rows(true, 0, every)));
  }

  [[nodiscard]] std::string states_query() const { return queries_.states_query(plan_states); }

 private:
  // From 19 on, this makes the stream count its reads.
  static Statement explained(const KeyScan& scan, const Entry& step) {
    return observe(
        "explain",
        fmt::format("{}DO $$ BEGIN EXECUTE 'EXPLAIN (ANALYZE' || CASE WHEN "
                    "current_setting('server_version_num')::int >= 190000 THEN ', IO' "
                    "ELSE '' END || ') {}'; END $$",
                    set_locally(planner_settings_for(step)), scan.select(scan.condition(), true)),
        Compare::ignored);
  }

  [[nodiscard]] std::pair<std::string, Rows> rescans(const KeyScan& scan,
                                                     const Values& values) const {
    const Number stride = table_.key_at_percent(values.number("shift_percent"));
    Rows rows;
    for (Number time = 0; time < values.number("times"); ++time)
      rows += up_to(values.number("limit"), scan.rows(true, time * stride));
    return {fmt::format("SELECT scan.* FROM generate_series(0, {}) n, LATERAL ({}{} OFFSET 0) scan",
                        values.number("times") - 1,
                        scan.select(scan.condition(fmt::format("n * {}", stride)), true),
                        limit_of(values)),
            rows};
  }

  std::string open_cursor(const Entry& step) {
    const KeyScan scan(table_, with_defaults(scan_parameters(), step.values));
    const char* close = cursor_ ? "CLOSE c; " : "";
    cursor_rows_ = scan.rows(true);
    Numbers places(cursor_rows_.size());
    std::iota(places.begin(), places.end(), 0);
    cursor_.emplace(std::move(places));
    return fmt::format("{}{}DECLARE c SCROLL CURSOR FOR {}; ", close,
                       set_locally(planner_settings_for(step)), scan.in_order());
  }

  Statement on_the_cursor(const Entry& step) {
    constexpr Number all_rows = 1'000'000;
    const std::string opening = step.kind == "open" || !cursor_ ? open_cursor(step) : "";
    if (step.kind != "fetch") {
      cursor_->rewind();
      return observe(step.kind, opening + "MOVE ABSOLUTE 0 IN c", Compare::ignored);
    }
    const Number count = step.values.flag("all") ? all_rows : step.values.number("count");
    const bool is_backward = step.values.flag("backward");
    Rows rows;
    for (const Number place : cursor_->fetch(is_backward ? -count : count))
      rows.push_back(cursor_rows_[place]);
    return expect(
        cursor_->reversed() ? "cursor-after-reversal" : "cursor",
        fmt::format("{}FETCH {} {} FROM c", opening, is_backward ? "BACKWARD" : "FORWARD", count),
        rows);
  }

  const KeyedTable& table_;
  PlannedQueries queries_;
  std::optional<Cursor> cursor_;
  Rows cursor_rows_;
};

Script script(const Case& tested) {
  const KeyedTable table(tested.fixture);
  IndexProgram program(table);
  Script script = table.script();
  // The callback may consult the visibility map before the consumer's pruning has set it. It also
  // reads and locks further index pages, and may put off killing the dead entries that it has met.
  script.work_varies = Excuse::callback_sees_progress;
  script.due = {.predicate_locks = true, .maintenance = false, .ring = DueEffects::Ring::never};
  script.states_of = stream_shapes;
  add_read_only_steps(script, tested, "t",
                      [&](const Entry& step) { return program.statement_for(step); });
  if (const std::string plans = program.states_query(); !plans.empty())
    script.states_query += " UNION " + plans;
  return script;
}

std::vector<Action> actions() {
  const Parameters scan = scan_parameters();
  const Parameter limit = skewed("limit", 0, 300);
  std::vector<Action> all = read_only_actions(
      {{"query", scan + Parameters{limit}},
       {"fetch", {skewed("count", 1, 600).always(), flag("backward").always(), flag("all")}}});
  return all + std::vector<Action>{
                   {"open", scan, 5, true},
                   {"rewind", {}, 2},
                   {"any-order", scan, 3},
                   {"array", scan + Parameters{among("every", {1, 2, 7, 50}).always(), limit}, 4},
                   {"rescans",
                    scan + Parameters{uniform("times", 2, 5).always(),
                                      among("shift_percent", {0, 1, 20}).always(), limit},
                    5},
                   {"merge-join", scan + Parameters{flag("by_array")}, 5},
                   {"bitmap", scan, 1},
                   {"explain", scan, 1},
                   {"parallel", scan, 1}};
}

Case every_plan() {
  const Values index_only{{"index_only", true}, {"descending", true}};
  return {.fixture = {{"blocks", example_blocks},
                      {"rows_per_block", Number{7}},
                      {"keys", "scattered"},
                      {"copies", Number{5}},
                      {"sparse_index", true},
                      {"visibility_map", true},
                      {"updated_percent", Number{30}},
                      {"dead_from_percent", Number{70}},
                      {"dead_percent", Number{30}}},
          .steps = {{"query", index_only},
                    {"query", {{"unbounded", true}, {"limit", Number{30}}}},
                    {"array", {{"every", Number{2}}}},
                    {"merge-join", {{"percent", Number{30}}}},
                    {"merge-join", {{"percent", Number{30}}, {"by_array", true}}},
                    {"rescans", {{"limit", Number{20}}}},
                    {"fetch", {{"count", Number{50}}}},
                    {"fetch", {{"count", Number{30}}, {"backward", true}}}}};
}

// The second query meets the entries that the first has killed.
Case through_an_index_of(const char* method) {
  const Number copies = method == std::string("hash") ? 1000 : 2;
  return {.fixture = {{"blocks", Number{150}},
                      {"rows_per_block", Number{7}},
                      {"method", method},
                      {"keys", "scattered"},
                      {"copies", copies},
                      {"visibility_map", true},
                      {"dead_percent", Number{30}},
                      {"dead_one_in", Number{3}}},
          .steps = {{"any-order", {{"index_only", true}}},
                    {"any-order"},
                    {"fetch", {{"all", true}}},
                    {"fetch", {{"count", Number{600}}, {"backward", true}}},
                    {"rescans", {{"limit", Number{20}}}},
                    {"bitmap"},
                    {"explain"}}};
}

// Only its ends are not all-visible, so the callback passes many leaves without naming a block.
Case long_run_of_visible_pages() {
  return {.fixture = {{"blocks", Number{300}},
                      {"rows_per_block", Number{7}},
                      {"sparse_index", true},
                      {"visibility_map", true},
                      {"updated_percent", Number{100}},
                      {"updated_run", Number{130}},
                      {"updated_one_in", Number{9}}},
          .steps = {{"query", {{"index_only", true}}}}};
}

}  // namespace

Target target() {
  return {.name = "index-scan",
          .summary = "index and index-only scans: reversals, mark and restore, rescans",
          .extensions = {"pg_visibility"},
          .is_streamed_by_patches_only = true,
          .relations = {"t", "i"},
          .fixture = KeyedTable::parameters(),
          .steps = actions(),
          .typical_steps = 6,
          .share_of_time = 3,
          .events = KeyedTable::events(),
          .extent =
              [](const Values& fixture) {
                return Extent{0, fixture.number("blocks")};
              },
          .script = script,
          .example = example_with({{"query"}}, {{"method", "btree"}, {"copies", Number{1}}}),
          .rare_cases = {every_plan(), long_run_of_visible_pages(), through_an_index_of("btree"),
                         through_an_index_of("hash"), through_an_index_of("gist"),
                         through_an_index_of("spgist")},
          .fixed_in_openings = {"dead_percent"},
          .callbacks = {"heapam_index_prefetch_next_block"},
          .due_states = as_due_states(plan_states) + std::vector<DueState>{{"btree"},
                                                                           {"hash"},
                                                                           {"gist"},
                                                                           {"spgist"},
                                                                           {"hot-chains"},
                                                                           {"dead-entries"},
                                                                           {"partly-set-map"},
                                                                           {"left-early"}}};
}

}  // namespace streamcheck::targets::index_scan
