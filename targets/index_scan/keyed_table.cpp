#include "targets/index_scan/keyed_table.h"

#include <fmt/core.h>

#include "framework/fixtures/writers.h"

namespace streamcheck::targets::index_scan {
namespace {

using namespace fixtures;

constexpr Number scattering_prime = 1'000'003;
constexpr Number blocks_in_turn = 3;
// More would not fit into a row's block, and it would move.
constexpr Number last_version = 6;

}  // namespace

Parameters KeyedTable::parameters() {
  return Parameters{
             relation_size("blocks", 0, 500),
             among("rows_per_block", {1, 2, 3, 7, 7}).always(),
             choice("persistence", {"logged", "logged", "logged", "unlogged", "temporary"}),
             choice("method", {"btree", "btree", "btree", "hash", "gist", "spgist"}).always(),
             choice("keys", {"ascending", "scattered", "scattered", "descending", "in-turn"})
                 .always(),
             among("copies", {1, 1, 2, 5, 40, 1000}).always(),
             flag("deduplicated"),
             flag("sparse_index"),
             flag("visibility_map").always(),
             uniform("updates", 1, 3)} +
         Removal::parameters("updated") + Removal::parameters("dead");
}

std::vector<EventKind> KeyedTable::events() {
  const auto writer = [](const char* name, const Parameters& parameters, auto sql) {
    return EventKind{.name = name,
                     .parameters = parameters,
                     .races = true,
                     .sql = [sql](const Case& tested, const Values& values) -> std::string {
                       if (tested.fixture.word("persistence") == "temporary") return "";
                       return sql(KeyedTable(tested.fixture), values);
                     }};
  };
  return {writer("grow", {skewed("blocks", 1, 200).always()},
                 [](const KeyedTable& table, const Values& values) {
                   const std::string key =
                       fmt::format("(abs(id)::int8 * {} % {} * 2 + 1)::int", scattering_prime,
                                   table.key_at_percent(100) / 2 + 1);
                   return as_a_writer(
                       table.insert(key, -values.number("blocks") * table.rows_per_block_, -1));
                 }),
          writer("update", {among("one_in", {1, 2, 9})},
                 [](const KeyedTable& /*table*/, const Values& values) {
                   return as_a_writer(fmt::format(
                       "UPDATE t SET version = version + 1 WHERE id % {} = 0 AND version < {}",
                       values.number("one_in"), last_version));
                 }),
          writer("vacuum", {}, [](const KeyedTable& /*table*/, const Values& /*values*/) {
            return "VACUUM (TRUNCATE false, INDEX_CLEANUP on) t";
          })};
}

KeyedTable::KeyedTable(const Values& fixture)
    : fixture_(fixture),
      rows_per_block_(fixture.number("rows_per_block")),
      rows_(fixture.number("blocks") * rows_per_block_),
      updated_("updated", fixture, rows_),
      dead_("dead", fixture, rows_) {}

Number KeyedTable::key_of(Number id) const {
  const std::string& order = fixture_.word("keys");
  const Number place = id - 1;
  const Number round = blocks_in_turn * rows_per_block_;
  const Number rank = order == "scattered"    ? place * scattering_prime % rows_
                      : order == "descending" ? rows_ - id
                      : order == "in-turn"
                          ? place / round * round + place % rows_per_block_ * blocks_in_turn +
                                place % round / rows_per_block_
                          : place;
  return rank / fixture_.number("copies") * 2;
}

std::string KeyedTable::key_sql() const {
  const std::string& order = fixture_.word("keys");
  const std::string rank =
      order == "scattered"    ? fmt::format("(id - 1)::int8 * {} % {}", scattering_prime, rows_)
      : order == "descending" ? fmt::format("{} - id", rows_)
      : order == "in-turn"
          ? fmt::format("(id - 1) / {0} * {0} + (id - 1) % {1} * {2} + (id - 1) % {0} / {1}",
                        blocks_in_turn * rows_per_block_, rows_per_block_, blocks_in_turn)
          : "id - 1";
  return fmt::format("(({}) / {} * 2)::int", rank, fixture_.number("copies"));
}

std::string KeyedTable::insert(const std::string& key, Number first_id, Number last_id) const {
  constexpr Number bytes_at_fillfactor_10 = 796;
  constexpr Number bytes_besides_the_filler = 64;
  return fmt::format(
      "INSERT INTO t SELECT id, {0}, point({0}, 0), 0, repeat('x', {1}) "
      "FROM generate_series({2}, {3}) id",
      key, bytes_at_fillfactor_10 / rows_per_block_ / 8 * 8 - bytes_besides_the_filler, first_id,
      last_id);
}

std::string KeyedTable::create_index() const {
  const std::string deduplication =
      method() == "btree" ? fmt::format(", deduplicate_items = {}", fixture_.flag("deduplicated"))
                          : "";
  return fmt::format("CREATE INDEX i ON t USING {} ({}) WITH (fillfactor = {}{})", method(),
                     has_points() ? "spot" : "key", fixture_.flag("sparse_index") ? 10 : 90,
                     deduplication);
}

Script KeyedTable::script() const {
  const std::string& persistence = fixture_.word("persistence");
  Script script;
  const auto add = [&](bool wanted, std::string sql) {
    if (wanted) script.setup.push_back({std::move(sql)});
  };
  add(true, fmt::format("CREATE {} TABLE t (id int, key int, spot point, version int, "
                        "filler text STORAGE PLAIN) WITH (fillfactor = 10)",
                        persistence == "logged" ? "" : persistence));
  add(rows_ > 0, insert(key_sql(), 1, rows_));
  add(true, create_index());
  add(fixture_.flag("visibility_map"), "VACUUM t");
  for (Number time = 0; time < fixture_.number("updates"); ++time)
    add(updated_.takes_any(), "UPDATE t SET version = version + 1 WHERE " + updated_.condition());
  add(dead_.takes_any(), dead_.sql());

  // A scan prunes such rows and kills their entries, so that the next one reads less.
  if (updated_.takes_any() || dead_.takes_any()) script.effect = Effect::changes;
  add(script.effect == Effect::none, "SELECT count(filler) FROM t");
  script.states_query = fmt::format(
      "SELECT unnest(array_remove(ARRAY['{}', "
      "CASE WHEN {} THEN 'hot-chains' END, "
      "CASE WHEN {} THEN 'dead-entries' END, "
      "CASE WHEN bool_or(all_visible) AND NOT bool_and(all_visible) THEN 'partly-set-map' END], "
      "NULL)) FROM pg_visibility_map('t')",
      method(), updated_.takes_any(), dead_.takes_any());
  return script;
}

std::vector<KeyedRow> KeyedTable::rows_between(Number first, Number last) const {
  std::vector<KeyedRow> rows;
  for (Number id = 1; id <= rows_; ++id) {
    const Number key = key_of(id);
    if (key >= first && key <= last && !dead_.takes(id)) rows.push_back({key, id});
  }
  std::ranges::sort(rows);
  return rows;
}

Number KeyedTable::key_at_percent(Number percent) const {
  const Number ranks = rows_ + blocks_in_turn * rows_per_block_;
  return ranks * percent / 100 / fixture_.number("copies") * 2;
}

bool KeyedTable::orders_equal_keys() const {
  return fixture_.number("copies") == 1 || (method() == "btree" && !fixture_.flag("deduplicated"));
}

}  // namespace streamcheck::targets::index_scan
