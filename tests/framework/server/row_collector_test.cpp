#include "framework/server/row_collector.h"

#include <gtest/gtest.h>

namespace streamcheck {
namespace {

Rows numbered_rows(int count) {
  Rows rows;
  for (int row = 0; row < count; ++row) rows.push_back(std::to_string(row));
  return rows;
}

Result collected(LongResult mode, const Rows& rows, const std::optional<SqlError>& error = {}) {
  RowCollector collector(mode);
  for (const std::string& row : rows) collector.add(row);
  return collector.finish(error);
}

TEST(RowCollector, KeepsAShortResultAndNoMoreOfOneTenTimesAsLongAsALongOne) {
  EXPECT_EQ(collected(LongResult::digested_in_any_order, numbered_rows(5000)).rows,
            numbered_rows(5000));
  EXPECT_EQ(collected(LongResult::digested_in_order, numbered_rows(200'000)).rows.size(),
            collected(LongResult::digested_in_order, numbered_rows(20'000)).rows.size());
}

TEST(RowCollector, ShowsAChangeAtTheEndOfALongResult) {
  const Rows rows = numbered_rows(20'000);
  Rows swapped = rows;
  std::swap(swapped[19'000], swapped.back());
  Rows changed = rows;
  changed.back() = "x";
  for (const LongResult mode : {LongResult::digested_in_order, LongResult::digested_in_any_order}) {
    EXPECT_NE(collected(mode, changed).rows, collected(mode, rows).rows);
    EXPECT_EQ(collected(mode, swapped).rows == collected(mode, rows).rows,
              mode == LongResult::digested_in_any_order);
  }
}

TEST(RowCollector, LeavesAPrefixBeforeAnError) {
  const Rows failed =
      collected(LongResult::digested_in_order, numbered_rows(15'000), SqlError{}).rows;
  EXPECT_EQ(failed, numbered_rows(static_cast<int>(failed.size())));
  EXPECT_GT(failed.size(), 5000);
}

}  // namespace
}  // namespace streamcheck
