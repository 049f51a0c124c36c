#include "faults/calls.h"

#include <cstring>
#include <utility>

#include "faults/effect.h"
#include "faults/failure_points.h"

streamcheck::faults::Caller (*streamcheck_caller)() = nullptr;
void (*streamcheck_on_struck_call)(int) = nullptr;
unsigned streamcheck_sites_near_the_patch = 0;

namespace streamcheck::faults {
namespace {

bool is_named(const PlaceName& name, const char* place) {
  return std::strncmp(name.data(), place, name.size() - 1) == 0;
}

// Gives null once the list is full. Two processes may both add a place, which only splits its
// count.
CallsAtPlace* entry_for(CallList& list, const Call& call) {
  for (std::uint32_t index = 0; index < list.place_count && index < list.places.size(); ++index) {
    if (list.places[index].site == call.site && is_named(list.places[index].name, call.place))
      return &list.places[index];
  }
  const std::uint32_t index = list.place_count++;
  if (index >= list.places.size()) return nullptr;
  CallsAtPlace& added = list.places[index] = {call.site};
  std::strncpy(added.name.data(), call.place, added.name.size() - 1);
  return &added;
}

// There may be millions of allocations.
CallsAtPlace* remembered_entry_for(CallList& list, const Call& call) {
  struct Remembered {
    const char* place;
    std::uint32_t run;
    CallsAtPlace* entry;
  };
  static std::array<Remembered, 61> recent;
  Remembered& slot = recent[reinterpret_cast<std::uintptr_t>(call.place) % recent.size()];
  if (slot.place != call.place || slot.run != list.run)
    slot = {call.place, list.run, entry_for(list, call)};
  return slot.entry;
}

void add_to_list(CallList& list, const Call& call, const Caller& caller) {
  CallsAtPlace* entry = remembered_entry_for(list, call);
  if (entry == nullptr) return;
  const std::uint32_t number =
      std::atomic_ref(entry->count).fetch_add(1, std::memory_order_relaxed) + 1;
  if (caller.has_a_stream && entry->first_in_a_stream == 0) entry->first_in_a_stream = number;
  if (caller.has_a_stream) entry->last_in_a_stream = number;
  if (list.last_run_with_a_line == list.run && entry->first_after_a_line == 0)
    entry->first_after_a_line = number;

  // The compiler may show that a line ran only after the call that it makes.
  struct Listed {
    CallsAtPlace* entry;
    std::uint32_t number;
    std::uint32_t run;
  };
  static std::array<Listed, 8> last_by_site;
  const Listed own{entry, number, list.run};
  const Listed last = std::exchange(last_by_site[static_cast<std::size_t>(call.site)], own);
  if ((streamcheck_sites_near_the_patch & bit_of(call.site)) == 0) return;
  streamcheck_sites_near_the_patch &= ~bit_of(call.site);
  for (const Listed& near : {last, own}) {
    if (near.entry == nullptr || near.run != list.run) continue;
    near.entry->near_the_patch[near.entry->near_count++ % entry->near_the_patch.size()] =
        near.number;
  }
}

void note_strike(Plan& plan, int index, const Call& call, const Caller& caller) {
  StruckCall& struck = plan.struck[index];
  const bool is_first = !struck.has_fired;
  struck = {true, struck.may_panic || caller.is_in_a_critical_section || call.is_a_sync,
            struck.is_elsewhere || caller.is_elsewhere, call.file_number,
            call.is_worded_by_its_caller};
  if (call.site == Site::write) plan.has_faked_a_full_disk = true;
  note_that_a_fault_fired(plan);
  if (is_first) streamcheck_on_struck_call(index);
}

}  // namespace
}  // namespace streamcheck::faults

streamcheck::faults::Strike streamcheck_call(const streamcheck::faults::Call& call) {
  using namespace streamcheck::faults;
  Plan* plan = armed_plan();
  if (plan == nullptr || (plan->watched_sites & bit_of(call.site)) == 0) return {};
  const Caller caller = streamcheck_caller();
  if (caller.is_exempt) return {};
  const bool must_be_named =
      call.site == Site::open && std::strcmp(call.place, search_for_the_end) == 0;
  if (plan->calls.is_wanted && !must_be_named) add_to_list(plan->calls, call, caller);
  for (int index = 0; index < plan->fault_count; ++index) {
    const PlannedFault& fault = plan->faults[index];
    const Variant& variant = row_of(fault.kind).variants[fault.variant];
    if (row_of(fault.kind).site != call.site ||
        ((fault.place[0] != '\0' || must_be_named) && !is_named(fault.place, call.place)) ||
        !planned_call_fails(*plan, index) ||
        (variant.error_number == ENOENT &&
         (call.may_be_missing || caller.asks_whether_a_file_exists)))
      continue;
    note_strike(*plan, index, call, caller);
    return {fault.kind, &variant};
  }
  return {};
}
