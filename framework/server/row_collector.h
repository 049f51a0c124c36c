#pragma once

#include "framework/model/outcomes/outcome.h"

namespace streamcheck {

enum class LongResult { kept_whole, digested_in_order, digested_in_any_order };

// Makes a result of rows as they arrive. A user's statement may give any number of them, so only
// the first are kept, and a digest stands for the rest.
class RowCollector {
 public:
  static constexpr std::size_t kept_bytes = std::size_t{256} << 10U;

  explicit RowCollector(LongResult mode) : mode_(mode) {}

  void add(std::string row);
  // Of all rows, each with what it would take to keep it.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  Result finish(std::optional<SqlError> error);

 private:
  LongResult mode_;
  Rows kept_;
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
  std::uint64_t digest_ = 0;
};

}  // namespace streamcheck
