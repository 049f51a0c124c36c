#include "framework/server/row_collector.h"

#include <fmt/core.h>

namespace streamcheck {

void RowCollector::add(std::string row) {
  constexpr std::uint64_t odd_multiplier = 0x9e3779b97f4a7c15;
  ++count_;
  bytes_ += sizeof(std::string) + row.size();
  if (mode_ == LongResult::digested_in_order) digest_ *= odd_multiplier;
  if (mode_ != LongResult::kept_whole) digest_ += std::hash<std::string>{}(row);
  if (mode_ == LongResult::kept_whole || bytes_ <= kept_bytes) kept_.push_back(std::move(row));
}

Result RowCollector::finish(std::optional<SqlError> error) {
  const bool is_long = kept_.size() < count_;
  const bool is_digest = is_long && mode_ == LongResult::digested_in_any_order;
  if (is_digest) kept_.clear();
  // Rows before an error must be a prefix of the whole result, which a digest is not.
  if (is_long && !error)
    kept_.push_back(fmt::format("... {} rows in all, with the digest {:016x}", count_, digest_));
  return {std::move(kept_), std::move(error), is_digest};
}

}  // namespace streamcheck
