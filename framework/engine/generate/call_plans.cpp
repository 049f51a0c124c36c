#include "framework/engine/generate/call_plans.h"

#include "framework/engine/generate/value_generator.h"
#include "framework/formats/case_file.h"
#include "framework/model/stable_hash.h"
#include "framework/schema/address.h"
#include "framework/schema/schema.h"
#include "framework/system/unicode.h"

namespace streamcheck {
namespace {

using faults::CallsAtPlace;

Entry fault_of_call(const Action& kind, const CallsAtPlace& place, Number call) {
  return {kind.name, with_defaults(kind.parameters,
                                   {{"place", valid_utf8(place.name.data())}, {"call", call}})};
}

faults::Site site_of(const Action& kind) {
  return row_of(Entry{kind.name}).site;
}

class CallDraws : ValueGenerator {
 public:
  CallDraws(const Execution& execution, const Target& target)
      : ValueGenerator(stable_hash("calls " + format_case({execution.tested}, target))),
        calls_(execution.streamified.clean.calls),
        kinds_(schema_of(target).faults.actions) {
    std::erase_if(kinds_, [&](const Action& kind) { return places_of(kind).empty(); });
  }

  [[nodiscard]] const std::vector<Action>& kinds() const { return kinds_; }

  const Action& any_kind() {
    std::vector<const Action*> weighted;
    for (const Action& kind : kinds_) weighted.insert(weighted.end(), kind.weight, &kind);
    return *any_of(weighted);
  }

  // Mostly while a stream is open. A run on warmer caches makes fewer calls, so `is_early` is surer
  // to fire.
  Entry any_fault(const Action& kind, bool is_early) {
    std::vector<const CallsAtPlace*> places = places_of(kind);
    const auto has_no_stream = [](const CallsAtPlace* place) {
      return place->first_in_a_stream == 0;
    };
    const bool in_a_stream = !std::ranges::all_of(places, has_no_stream) &&
                             (site_of(kind) == faults::Site::allocation || !one_in(3));
    if (in_a_stream) std::erase_if(places, has_no_stream);
    const CallsAtPlace& place =
        is_early ? **std::ranges::max_element(places, {}, &CallsAtPlace::count) : *any_of(places);
    Number first = in_a_stream ? place.first_in_a_stream : 1;
    const Number last = in_a_stream ? place.last_in_a_stream : place.count;
    if (place.first_after_a_line > first && place.first_after_a_line <= last && !one_in(4))
      first = place.first_after_a_line;
    Entry fault = in_any_way(
        kind,
        fault_of_call(kind, place, number_between(first, is_early ? (first + last) / 2 : last)));
    if (is_early && fault.values.contains("how") && fault.values.word("how") == "enoent")
      fault.values["how"] = "emfile";
    return fault;
  }

  Entries near_the_patch() {
    Entries faults;
    for (const Action& kind : kinds_) {
      for (const CallsAtPlace* place : places_of(kind)) {
        const std::size_t count =
            std::min<std::size_t>(place->near_count, place->near_the_patch.size());
        // The signals and the workers have many moments, all alike to the patch.
        const bool is_the_patchs_own =
            site_of(kind) != faults::Site::interrupt && site_of(kind) != faults::Site::worker;
        for (std::size_t index = 0; index < count; ++index) {
          if (is_the_patchs_own || number_between(1, 24) <= kind.weight)
            faults.push_back(
                in_any_way(kind, fault_of_call(kind, *place, place->near_the_patch.at(index))));
        }
      }
    }
    for (std::size_t index = 1; index < faults.size(); ++index)
      std::swap(faults[index], faults[number_between(0, static_cast<Number>(index))]);
    return faults;
  }

  Entries with_a_fault_in_the_clean_up(Entries plan) {
    const Action& kind = any_kind();
    Entry second =
        in_any_way(kind, {kind.name, with_defaults(kind.parameters, {{"call", number_between(1, 2)},
                                                                     {"after_another", true}})});
    plan.push_back(std::move(second));
    return plan;
  }

  bool sometimes(Number times) { return one_in(times); }

 private:
  [[nodiscard]] std::vector<const CallsAtPlace*> places_of(const Action& kind) const {
    std::vector<const CallsAtPlace*> places;
    for (const CallsAtPlace& place : calls_) {
      if (place.site == site_of(kind) && place.count > 0) places.push_back(&place);
    }
    return places;
  }

  Entry in_any_way(const Action& kind, Entry fault) {
    for (const char* name : {"how", "persistent"}) {
      if (const Parameter* parameter = find_named(kind.parameters, name))
        fault.values[name] = any_of(parameter->options);
    }
    return fault;
  }

  const std::vector<CallsAtPlace>& calls_;
  std::vector<Action> kinds_;
};

}  // namespace

std::vector<Entries> call_plans(const Execution& execution, const Target& target,
                                const CallPlanWishes& wishes) {
  CallDraws draws(execution, target);
  std::vector<Entries> plans;
  if (draws.kinds().empty()) return plans;
  // These are drawn first, so that the reads that fail do not depend on the backend's caches.
  std::vector<Entries> after_reads;
  for (Number drawn = 0; drawn < std::min(wishes.count, std::ssize(wishes.plans_of_reads));
       ++drawn) {
    if (wishes.plans_of_reads[drawn].size() < faults::max_faults && draws.sometimes(4))
      after_reads.push_back(draws.with_a_fault_in_the_clean_up(wishes.plans_of_reads[drawn]));
  }
  for (const Entry& fault : draws.near_the_patch()) {
    if (std::ssize(plans) < 2 * wishes.count + 1) plans.push_back({fault});
  }
  for (const Action& kind : wishes.has_every_kind ? draws.kinds() : std::vector<Action>{})
    plans.push_back({draws.any_fault(kind, true)});
  for (Number drawn = std::ssize(after_reads); drawn < wishes.count; ++drawn)
    plans.push_back({draws.any_fault(draws.any_kind(), false)});
  plans += after_reads;
  return plans;
}

Entries every_call_fault(const Execution& execution, const Target& target) {
  constexpr Number most_calls_of_a_place = 64;
  Entries faults;
  for (const Action& kind : schema_of(target).faults.actions) {
    const Parameter* how = find_named(kind.parameters, "how");
    for (const CallsAtPlace& place : execution.streamified.clean.calls) {
      const Number stride = (place.count + most_calls_of_a_place - 1) / most_calls_of_a_place;
      for (Number call = 1; place.site == site_of(kind) && call <= place.count; call += stride) {
        for (const Value& variant : how != nullptr ? how->options : std::vector<Value>(1)) {
          faults.push_back(fault_of_call(kind, place, call));
          if (how != nullptr) faults.back().values["how"] = variant;
        }
      }
    }
  }
  return faults;
}

}  // namespace streamcheck
