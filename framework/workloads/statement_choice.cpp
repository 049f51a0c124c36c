#include "framework/workloads/statement_choice.h"

#include <fmt/format.h>

#include "framework/model/stable_hash.h"

namespace streamcheck {

StatementChoice::StatementChoice(const std::list<Recording>& recordings, const Patch* patch,
                                 ChoiceLimits limits, TestsUsed& used)
    : patch_(patch), limits_(std::move(limits)), used_(used) {
  for (const CodePoint point : limits_.points_run) taken_with_[point] = 1;
  for (const Recording& recording : recordings) {
    for (std::size_t index = 0; index < recording.statements.size(); ++index)
      consider(recording, index);
  }
}

void StatementChoice::consider(const Recording& recording, std::size_t index) {
  const RecordedStatement& statement = recording.statements[index];
  if (statement.script == nullptr || statement.script->use == TestScript::prepares) return;
  ++used_.statements;
  if (patch_ != nullptr ? statement.points.empty() : statement.callbacks.empty()) return;
  ++used_.relevant;
  if (patch_ != nullptr ? statement.relations.empty() : !statement.streams_a_users_relation) {
    ++used_.left_out[patch_ != nullptr
                         ? "it opens no table or index that the test has made before"
                         : "its streams read only catalogs, or what it creates itself"];
  } else if (statement.text.empty()) {
    ++used_.left_out[statement.obstacle];
  } else if (patch_ != nullptr) {
    // An early statement has a short set-up.
    open_.push_back({&recording, index, statement.points, index,
                     statement.is_suspect || statement.seen.is_lost});
  } else {
    const std::string kind =
        fmt::format("{} {} {}", statement.words.empty() ? "" : statement.words.front(),
                    fmt::join(statement.callbacks, ","), statement.seen.error.has_value());
    const std::string script = statement.script->file;
    open_.push_back({&recording,
                     index,
                     {stable_hash(kind), stable_hash(script), stable_hash(script + kind)},
                     stable_hash(fmt::format("{} {}", index, limits_.seed))});
  }
}

bool StatementChoice::brings_a_line(const Candidate& candidate) const {
  return patch_ != nullptr && std::ranges::any_of(candidate.features, [&](CodePoint point) {
           return patch_->points_of_lines.contains(point) && !taken_with_.contains(point);
         });
}

std::optional<StatementChoice::Candidate> StatementChoice::next() {
  // Times and object ids make suspects too.
  constexpr int most_suspects = 6;
  constexpr std::size_t most_beyond_the_usual = 30;
  const std::lock_guard lock(mutex_);
  if ((has_one_ && limits_.time.is_spent()) || taken_ >= limits_.usual + most_beyond_the_usual)
    return {};
  auto best = open_.end();
  std::tuple<bool, bool, Number, bool, std::uint64_t> best_merit;
  for (auto each = open_.begin(); each != open_.end(); ++each) {
    const bool has_a_line = brings_a_line(*each);
    const bool is_urgent = each->is_suspect && suspects_taken_ < most_suspects;
    if (!is_urgent && !has_a_line && taken_ >= limits_.usual) continue;
    const Number gain = std::ranges::count_if(
        each->features, [&](std::uint64_t feature) { return !taken_with_.contains(feature); });
    const std::tuple merit(is_urgent, has_a_line, gain,
                           gain > 0 || !mixes_taken_.contains(each->features), ~each->rank);
    if (best != open_.end() && merit <= best_merit) continue;
    best = each;
    best_merit = merit;
  }
  if (best == open_.end()) return {};
  Candidate chosen = std::move(*best);
  open_.erase(best);
  suspects_taken_ += chosen.is_suspect ? 1 : 0;
  for (const std::uint64_t feature : chosen.features) ++taken_with_[feature];
  mixes_taken_.insert(chosen.features);
  ++taken_;
  return chosen;
}

void StatementChoice::accept() {
  const std::lock_guard lock(mutex_);
  has_one_ = true;
}

void StatementChoice::give_up(const Candidate& candidate, const std::string& obstacle) {
  const std::lock_guard lock(mutex_);
  ++used_.left_out[obstacle];
  // Its fellows would mostly fail in the same way, so without a patch they do not come next.
  for (const std::uint64_t feature :
       patch_ != nullptr ? candidate.features : std::set<std::uint64_t>{}) {
    if (--taken_with_[feature] == 0) taken_with_.erase(feature);
  }
  --taken_;
}

void StatementChoice::finish() {
  for (const Candidate& candidate : open_) {
    const bool is_alike =
        patch_ != nullptr ? !brings_a_line(candidate) : mixes_taken_.contains(candidate.features);
    ++used_.left_out[!is_alike ? "there was no time for it"
                     : patch_ != nullptr
                         ? "other targets run the same changed lines"
                         : "one of the same script, command and kind of stream was tried"];
  }
}

}  // namespace streamcheck
