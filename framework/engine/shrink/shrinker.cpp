#include "framework/engine/shrink/shrinker.h"

#include <rapidcheck/seq/Create.h>
#include <rapidcheck/seq/Transform.h>
#include <rapidcheck/shrink/Shrink.h>

#include "framework/engine/shrink/plain_cases.h"
#include "framework/model/names.h"

namespace streamcheck {
namespace {

class Shrinker {
 public:
  Shrinker(Case failing, const Schema& schema, const StillFails& still_fails,
           const TimeBudget& time)
      : best_(std::move(failing)), schema_(schema), still_fails_(still_fails), time_(time) {}

  Case run() {
    // First, since a smaller case may have lost the plain steps that also show the bug.
    for (const Change& change : ways_to_a_plain_case(best_, schema_)) attempt(change);
    Case before;
    do {
      before = best_;
      for (const Section* section : schema_.sections())
        drop_parts([&](Case& tested) -> Entries& { return tested.*section->entries; });
      attempt([](Case& tested) { tested.eager = false; });
      attempt([](Case& tested) { tested.io_method = "sync"; });
      drop_settings(false);
      simplify_all_values();
    } while (best_ != before && has_time());
    // These set the scale of a case. Dropped sooner, they would keep its relations large.
    drop_settings(true);
    for (const Change& change : ways_to_a_plain_case(best_, schema_)) attempt(change);
    return best_;
  }

 private:
  [[nodiscard]] bool has_time() const { return !time_.is_spent(); }

  bool attempt(const Change& change) {
    if (!has_time()) return false;
    Case candidate = best_;
    change(candidate);
    if (candidate == best_ || std::ranges::count(rejected_, candidate) > 0) return false;
    if (!still_fails_(candidate)) {
      rejected_.push_back(std::move(candidate));
      return false;
    }
    best_ = std::move(candidate);
    return true;
  }

  // Halves, then quarters, and so on. RapidCheck's removeChunks would try every range, and each
  // try costs a run of the server.
  template <typename Locate>
  void drop_parts(Locate list_in) {
    for (auto chunk = std::ssize(list_in(best_)); chunk > 0 && has_time(); chunk /= 2) {
      for (auto end = std::ssize(list_in(best_)); end > 0; end -= chunk) {
        attempt([&](Case& tested) {
          auto& list = list_in(tested);
          list.erase(list.begin() + std::max<Number>(0, end - chunk), list.begin() + end);
        });
      }
    }
  }

  void drop_settings(bool those_in_every_batch) {
    for (const Parameter& setting : schema_.settings) {
      if (setting.in_every_batch != those_in_every_batch) continue;
      attempt([&](Case& tested) { tested.settings.erase(setting.name); });
    }
  }

  void simplify_all_values() {
    simplify(schema_.fixture, [](Case& tested) -> Values& { return tested.fixture; });
    simplify(schema_.settings, [](Case& tested) -> Values& { return tested.settings; });
    for (const Section* section : schema_.sections()) {
      for (std::size_t index = 0; index < (best_.*section->entries).size(); ++index) {
        simplify(find_named(section->actions, (best_.*section->entries)[index].kind)->parameters,
                 [&](Case& tested) -> Values& { return (tested.*section->entries)[index].values; });
      }
    }
  }

  void simplify(const Parameters& parameters, const std::function<Values&(Case&)>& values_in) {
    for (const Parameter& parameter : parameters) {
      if (!values_in(best_).contains(parameter.name)) continue;
      const auto value_in = [&](Case& tested) -> Value& {
        return values_in(tested).at(parameter.name);
      };
      if (attempt([&](Case& tested) { value_in(tested) = parameter.simplest; })) continue;
      if (std::holds_alternative<Numbers>(parameter.simplest)) {
        drop_parts([&](Case& tested) -> Numbers& { return std::get<Numbers>(value_in(tested)); });
      } else if (std::holds_alternative<Number>(parameter.simplest)) {
        approach(std::get<Number>(parameter.simplest), value_in);
      }
    }
  }

  // What has passed becomes the new bound, so this takes logarithmically many runs.
  void approach(Number passing, const std::function<Value&(Case&)>& value_in) {
    rc::Seq<Number> candidates =
        rc::seq::drop(1, rc::shrink::towards(std::get<Number>(value_in(best_)), passing));
    while (const rc::Maybe<Number> candidate = candidates.next()) {
      if (attempt([&](Case& tested) { value_in(tested) = *candidate; }))
        return approach(passing, value_in);
      passing = *candidate;
    }
  }

  Case best_;
  const Schema& schema_;
  const StillFails& still_fails_;
  TimeBudget time_;
  std::vector<Case> rejected_;
};

}  // namespace

Case shrink(Case failing, const Schema& schema, const StillFails& still_fails,
            const TimeBudget& time) {
  return Shrinker(std::move(failing), schema, still_fails, time).run();
}

std::optional<Case> next_candidate(const Case& failing, const Schema& schema,
                                   const std::vector<bool>& answers) {
  std::optional<Case> next;
  auto answer = answers.begin();
  const auto as_answered = [&](const Case& candidate) {
    if (answer != answers.end()) return *answer++;
    if (!next) next = candidate;
    return false;
  };
  shrink(failing, schema, as_answered, {});
  return next;
}

}  // namespace streamcheck
