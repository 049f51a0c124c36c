// The table `t(id, key, spot, version, filler)` and its index `i`, with a model of the index's
// order. Rows lie in the order of their ids. Their keys are even, and those that others add odd.
#pragma once

#include "framework/fixtures/removal.h"
#include "framework/model/cases/target.h"

namespace streamcheck::targets::index_scan {

struct KeyedRow {
  Number key;
  Number id;

  auto operator<=>(const KeyedRow&) const = default;  // NOLINT(modernize-use-nullptr): false alarm
};

class KeyedTable {
 public:
  static Parameters parameters();
  static std::vector<EventKind> events();

  explicit KeyedTable(const Values& fixture);

  // The set-up, its effect and the states query.
  [[nodiscard]] Script script() const;

  // The visible ones with keys from `first` to `last`, in the order of the index.
  [[nodiscard]] std::vector<KeyedRow> rows_between(Number first, Number last) const;
  [[nodiscard]] Number key_at_percent(Number percent) const;

  [[nodiscard]] const std::string& method() const { return fixture_.word("method"); }
  [[nodiscard]] bool has_points() const { return method() == "gist" || method() == "spgist"; }
  [[nodiscard]] bool has_dead_entries() const { return dead_.takes_any(); }
  // A posting list gives its rows in an order that depends on the release and the direction.
  [[nodiscard]] bool orders_equal_keys() const;

 private:
  [[nodiscard]] Number key_of(Number id) const;
  [[nodiscard]] std::string key_sql() const;
  [[nodiscard]] std::string insert(const std::string& key, Number first_id, Number last_id) const;
  [[nodiscard]] std::string create_index() const;

  Values fixture_;
  Number rows_per_block_;
  Number rows_;
  fixtures::Removal updated_;
  fixtures::Removal dead_;
};

}  // namespace streamcheck::targets::index_scan
