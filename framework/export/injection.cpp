#include "framework/export/injection.h"

#include "framework/evidence/runs.h"
#include "framework/schema/address.h"

namespace streamcheck {
namespace {

bool is_cut_at_a_block(const Entry& fault) {
  return fault.kind == "short-read" && !may_fail_a_read(fault);
}

bool is_eio(const Entry& fault) {
  return fault.kind == "eio";
}

Entry on_every_attempt(Entry fault, const Values& address) {
  for (const auto& [name, value] : address) fault.values[name] = value;
  fault.values["attempt"] = Number{1};
  fault.values["persistent"] = true;
  return fault;
}

// On the first blocks that the run reads, as many as a case can have faults for.
Case with_the_fault_everywhere(const Execution& execution, const Entry& fault) {
  Case tested = execution.tested;
  tested.faults.clear();
  for (const faults::Read& read : execution.streamified.clean.reads) {
    const Number end = is_eio(fault) ? read.end_block : read.end_block - 1;
    for (Number block = read.first_block; block < end; ++block) {
      const Entry added = on_every_attempt(fault, address_of(read, block, execution.relations));
      if (tested.faults.size() < faults::max_faults &&
          std::ranges::count(tested.faults, added) == 0)
        tested.faults.push_back(added);
    }
  }
  return tested;
}

Case with_only_its_block_on_disk(const Execution& execution, const Entry& fault) {
  constexpr Number all = 20'000;
  Case tested = execution.tested;
  tested.faults = {on_every_attempt(fault, {})};
  tested.cached.clear();
  const auto cache = [&](const std::string& relation, Number first, Number count) {
    if (count > 0 && tested.cached.size() < max_cached_ranges)
      tested.cached.push_back(
          {relation, {{"first", first}, {"count", count}, {"stride", Number{1}}}});
  };
  for (const std::string& relation : execution.relations) {
    const Number block =
        relation == fault.values.word("relation") ? fault.values.number("block") : -1;
    cache(relation, 0, block);
    cache(relation, block + 1, all);
  }
  return tested;
}

}  // namespace

std::optional<Injection> injection_for(const Execution& execution) {
  const Entries& planned = execution.tested.faults;
  const std::optional<Run>& run = execution.streamified.faulted;
  if (planned.empty() || !run || fired_kinds(*run) == 0) return std::nullopt;
  // What is read after the first failure makes no difference.
  if (std::ranges::all_of(planned, is_eio))
    return run->reads.front().fired_kinds != 0 ? std::optional(Injection{}) : std::nullopt;
  if (!std::ranges::all_of(planned, is_cut_at_a_block)) return std::nullopt;

  const auto delivered = [](const faults::Read& read) {
    return Number{read.delivered_end_block} - read.first_block;
  };
  const Number most = delivered(std::ranges::max(run->reads, {}, delivered));
  const auto is_cut_there = [&](const faults::Read& read) {
    return read.fired_kinds == 0 || delivered(read) == most;
  };
  return std::ranges::all_of(run->reads, is_cut_there) ? std::optional(Injection{most})
                                                       : std::nullopt;
}

std::vector<Case> injectable_variants_of(const Execution& execution) {
  const Entries& planned = execution.tested.faults;
  if (const auto eio = std::ranges::find_if(planned, is_eio); eio != planned.end())
    return {with_only_its_block_on_disk(execution, *eio),
            with_the_fault_everywhere(execution, *eio)};
  if (const auto cut = std::ranges::find_if(planned, is_cut_at_a_block); cut != planned.end())
    return {with_the_fault_everywhere(execution, *cut)};
  return {};
}

}  // namespace streamcheck
