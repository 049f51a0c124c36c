// A generated query, twice: over the tables, and over series that have the same rows. The second
// opens no stream, and so predicts the first.
#pragma once

#include "framework/fixtures/heap_table.h"

namespace streamcheck::targets::query {

// `t`, `u` with every few of its rows, and `p` with the odd ones in the partitions `p1` to `p3`.
class Tables {
 public:
  static Parameters parameters();

  explicit Tables(const Values& fixture) : t_(fixture), u_one_in_(fixture.number("u_one_in")) {}

  [[nodiscard]] Statements setup() const;
  [[nodiscard]] std::string series_for(const std::string& table) const;
  [[nodiscard]] Number rows() const { return t_.rows(); }

 private:
  [[nodiscard]] std::string condition_of(const std::string& table) const;

  fixtures::HeapTable t_;
  Number u_one_in_;
};

// Its rows are an id and a value.
struct Query {
  static Parameters parameters();

  Query(const Tables& tables, const Values& values);

  std::string sql;
  std::string model;
  Settings settings;
  bool comes_in_order = false;  // of its ids, unless it is run in parallel
};

}  // namespace streamcheck::targets::query
