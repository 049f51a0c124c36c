// Generated queries over a few tables, so that streams are opened, rescanned and dropped as the
// executor really does it.
#include <fmt/core.h>

#include "framework/fixtures/example.h"
#include "framework/fixtures/planned_queries.h"
#include "framework/fixtures/read_only_steps.h"
#include "framework/fixtures/stream_shapes.h"
#include "targets/query/query_text.h"

namespace streamcheck::targets::query {
namespace {

using namespace fixtures;

const PlanStates plan_states{{"hash-join", "Hash Cond"},
                             {"merge-join", "Merge Cond"},
                             {"nested-loop", "Nested Loop"},
                             {"subplan", "SubPlan"},
                             {"limit", "Limit"},
                             {"sample", "Sample Scan"},
                             {"partitions", " on p2"},
                             {"parallel-plan", "Parallel"},
                             {"bitmap", "Bitmap Heap"},
                             {"tid-range", "Tid Range"}};

class QueryProgram {
 public:
  explicit QueryProgram(const Tables& tables) : tables_(tables) {}

  Statement statement_for(const Entry& step) {
    return step.kind == "query" ? whole_query(step.values) : on_a_cursor(step);
  }

  [[nodiscard]] std::string states_query() const { return queries_.states_query(plan_states); }

 private:
  struct OpenCursor {
    std::string model;
    Number position = 0;
  };

  static Settings settings_of(const Query& query, const std::string& workers = "none") {
    Settings settings = parallel_settings(workers != "none");
    settings["max_parallel_workers"] = workers == "not-launched" ? "0" : "DEFAULT";
    settings.insert(query.settings.begin(), query.settings.end());
    return settings;
  }

  Statement whole_query(const Values& values) {
    const Query query(tables_, values);
    const Number limit = values.number("limit");
    const auto limited = [&](const std::string& sql) {
      return limit == 0 ? sql : fmt::format("SELECT count(*) FROM (({}) LIMIT {}) few", sql, limit);
    };
    return {.sql = queries_.add(settings_of(query, values.word("workers")), limited(query.sql)),
            .label = values.word("shape"),
            .compare = Compare::unordered,
            .predicted_by = limited(query.model)};
  }

  std::string open(Number number, const Values& values) {
    const Query query(tables_, with_defaults(Query::parameters(), values));
    const std::string close = cursors_.contains(number) ? fmt::format("CLOSE c{}; ", number) : "";
    cursors_[number] = {query.model};
    return fmt::format("{}{}DECLARE c{} SCROLL CURSOR FOR SELECT * FROM ({}) rows{}; ", close,
                       set_locally(settings_of(query)), number, query.sql,
                       query.comes_in_order ? "" : " ORDER BY 1, 2");
  }

  Statement on_a_cursor(const Entry& step) {
    const Number number = step.values.number("cursor");
    const std::string opening =
        step.kind == "open" || !cursors_.contains(number) ? open(number, step.values) : "";
    OpenCursor& cursor = cursors_.at(number);
    if (step.kind == "rewind") {
      cursor.position = 0;
      return observe("rewind", fmt::format("{}MOVE ABSOLUTE 0 IN c{}", opening, number),
                     Compare::ignored);
    }
    const Number count = step.values.number("count");
    return {.sql = fmt::format("{}FETCH {} FROM c{}", opening, count, number),
            .label = "cursor",
            .predicted_by = fmt::format(
                "SELECT * FROM ({}) rows ORDER BY 1, 2 OFFSET {} LIMIT {}", cursor.model,
                std::exchange(cursor.position, cursor.position + count), count)};
  }

  const Tables& tables_;
  PlannedQueries queries_;
  std::map<Number, OpenCursor> cursors_;
};

Script script(const Case& tested) {
  const Tables tables(tested.fixture);
  QueryProgram program(tables);
  Script script{.setup = tables.setup(), .states_of = stream_shapes, .has_fixed_predictions = true};
  add_read_only_steps(script, tested, "t",
                      [&](const Entry& step) { return program.statement_for(step); });
  script.states_query = program.states_query();
  script.due = {.interrupt_checks = true, .maintenance = false};
  for (const auto& [kind, values] : tested.steps) {
    if (values.contains("index_scans") && values.flag("index_scans"))
      script.work_varies = Excuse::callback_sees_progress;
    if (kind == "query" && values.word("workers") == "two")
      script.work_varies = Excuse::parallel_workers;
  }
  return script;
}

std::vector<Action> actions() {
  const Parameters fetching{uniform("cursor", 0, 2), skewed("count", 1, 300).always()};
  return read_only_actions(
             {{"query", Query::parameters() +
                            Parameters{skewed("limit", 0, 100),
                                       choice("workers",
                                              {"none", "none", "none", "not-launched", "two"})}}}) +
         std::vector<Action>{{"open", fetching + Query::parameters(), 4},
                             {"fetch", fetching, 5},
                             {"rewind", {uniform("cursor", 0, 2)}, 2}};
}

// The planner may then choose otherwise.
EventKind growth() {
  EventKind event = HeapTable::growth();
  event.races = true;
  return event;
}

Case every_plan() {
  return {
      .fixture = {{"blocks", example_blocks}},
      .steps = {{"query", {{"shape", "join"}, {"inner", "p"}, {"outer_access", "sample"}}},
                {"query", {{"shape", "anti-join"}, {"merges", true}, {"inner_access", "indexed"}}},
                {"query", {{"shape", "lateral"}, {"inner_limit", Number{3}}}},
                {"query", {{"shape", "subplan"}, {"inner", "u"}, {"inner_access", "tid-range"}}},
                {"query", {{"workers", "two"}}},
                {"open", {{"shape", "exists"}, {"count", Number{2}}}},
                {"rewind"},
                {"fetch"}}};
}

}  // namespace

Target target() {
  return {.name = "query",
          .summary = "generated queries: joins, subplans, cursors, partitions, parallel plans",
          .relations = {"t", "u", "p1", "p2", "p3"},
          .fixture = Tables::parameters(),
          .steps = actions(),
          .typical_steps = 4,
          .share_of_time = 2,
          .events = {growth()},
          .extent = HeapTable::extent,
          .script = script,
          .example = example_with({{"query", {{"shape", "join"}, {"inner", "u"}}}}),
          .rare_cases = {every_plan()},
          .due_states = as_due_states(plan_states)};
}

}  // namespace streamcheck::targets::query
