#include "framework/export/injection.h"

#include <fmt/core.h>

#include "framework/evidence/runs.h"
#include "framework/model/cases/fixed_settings.h"
#include "framework/schema/address.h"
#include "framework/sql/quoting.h"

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
  fault.values["tries"] = Number{1};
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

// What is read after the first failure makes no difference.
std::optional<Injection> failing_reads_for(const Execution& execution, const Run& run,
                                           bool can_aim) {
  const auto failed = std::ranges::find_if(
      run.reads, [](const faults::Read& read) { return read.fired_kinds != 0; });
  const auto is_of_the_same_fork = [&](const faults::Read& read) {
    return read.relation == failed->relation && read.fork == failed->fork;
  };
  const bool holds_the_catalogs = execution.tested.settings.number_or(
                                      "shared_buffers", default_pool_blocks) >= default_pool_blocks;
  if (std::any_of(run.reads.begin(), failed, is_of_the_same_fork) ||
      !(can_aim || holds_the_catalogs))
    return {};
  return Injection{.kind = Injection::failed_reads,
                   .address = address_of(*failed, failed->first_block, execution.relations),
                   .can_aim = can_aim};
}

// The statement gets as far as the first block after the signal that it has to read, and waits
// there.
std::optional<Injection> signal_for(const Execution& execution, const Run& run,
                                    Injection::Kind kind) {
  const auto arrival = std::ranges::find(run.trace, Mark::fault, &TraceRecord::mark);
  if (arrival == run.trace.end()) return {};
  auto visits_before = std::count_if(run.trace.begin(), arrival, is_visit);
  const Run& clean = execution.streamified.clean;
  const auto first = std::ranges::find(clean.trace, arrival->statement, &TraceRecord::statement);
  std::optional<Injection> injection;
  for (const TraceRecord& record : clean.trace) {
    if (!is_visit(record)) continue;
    const bool is_after = visits_before-- <= 0;
    if (record.statement != arrival->statement || record.fork != 0) continue;
    const auto read = std::find_if(
        clean.reads.begin() + std::min<Number>(first->reads_before, std::ssize(clean.reads)),
        clean.reads.end(),
        [&](const faults::Read& made) { return made.overlaps(record.relation, record.block); });
    if (read == clean.reads.end()) continue;
    injection = {.kind = kind,
                 .address = address_of(*read, record.block, execution.relations),
                 .step = arrival->statement};
    if (is_after) break;
  }
  return injection;
}

}  // namespace

std::optional<Injection> injection_for(const Execution& execution, bool can_aim) {
  const Entries& planned = execution.tested.faults;
  const std::optional<Run>& run = execution.streamified.faulted;
  if (planned.empty() || !run || fired_kinds(*run) == 0 || has_faults_in_try(2, execution.tested))
    return std::nullopt;
  if (std::ranges::all_of(planned, is_eio)) return failing_reads_for(execution, *run, can_aim);
  if (const std::string& kind = planned.front().kind;
      can_aim && planned.size() == 1 && (kind == "cancel" || kind == "terminate"))
    return signal_for(execution, *run, kind == "cancel" ? Injection::cancel : Injection::terminate);
  if (!std::ranges::all_of(planned, is_cut_at_a_block)) return std::nullopt;

  const auto delivered = [](const faults::Read& read) {
    return Number{read.delivered_end_block} - read.first_block;
  };
  const Number most = delivered(std::ranges::max(run->reads, {}, delivered));
  const auto is_cut_there = [&](const faults::Read& read) {
    return read.fired_kinds == 0 || delivered(read) == most;
  };
  return std::ranges::all_of(run->reads, is_cut_there) ? std::optional(Injection{.blocks = most})
                                                       : std::nullopt;
}

std::vector<Case> injectable_variants_of(const Execution& execution, bool can_aim) {
  const Entries& planned = execution.tested.faults;
  if (const auto eio = std::ranges::find_if(planned, is_eio); eio != planned.end()) {
    std::vector variants{with_only_its_block_on_disk(execution, *eio),
                         with_the_fault_everywhere(execution, *eio)};
    for (Case& variant : variants) {
      if (!can_aim) variant.settings["shared_buffers"] = default_pool_blocks;
    }
    return variants;
  }
  if (const auto cut = std::ranges::find_if(planned, is_cut_at_a_block); cut != planned.end())
    return {with_the_fault_everywhere(execution, *cut)};
  return {};
}

std::vector<std::string> sql_to_attach(const Injection& injection) {
  if (injection.kind == Injection::short_reads)
    return {
        fmt::format("SELECT inj_io_short_read_attach({})", injection.blocks * faults::block_bytes)};
  const std::string relation = relation_sql(injection.address.word("relation"));
  const std::string file = fmt::format("relfilenode => pg_relation_filenode({})", relation);
  if (injection.is_a_signal())
    return {fmt::format("SELECT inj_io_completion_wait({}, blockno => {})", file,
                        injection.address.number("block"))};
  // Whatever else the injection would hit is read beforehand.
  return {fmt::format(
              "SELECT count(pg_prewarm(oid, 'buffer', fork))\n  FROM pg_class, "
              "unnest('{{main,fsm,vm}}'::text[]) fork\n"
              "  WHERE {} AND (oid, fork) <> ({}, '{}')\n    AND pg_relation_size(oid, fork) > 0",
              injection.can_aim ? "oid = " + relation : "NOT pg_is_other_temp_schema(relnamespace)",
              relation, injection.address.word("fork")),
          fmt::format("SELECT inj_io_short_read_attach(-errno_from_string('EIO'){})",
                      injection.can_aim ? ",\n  " + file : "")};
}

std::string relation_sql(const std::string& name) {
  const std::string table =
      fmt::format("to_regclass({})", sql::quote_literal(name.substr(0, name.rfind(":toast"))));
  return name.ends_with(":toast")
             ? fmt::format("(SELECT nullif(reltoastrelid, 0) FROM pg_class WHERE oid = {})", table)
             : table;
}

}  // namespace streamcheck
