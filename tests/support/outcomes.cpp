#include "tests/support/outcomes.h"

#include "framework/engine/judge/judge.h"
#include "framework/evidence/runs.h"
#include "framework/schema/address.h"
#include "properties/all.h"

namespace streamcheck {

Execution plain_execution() {
  const Run run{.steps = {{{"1", "2"}}},
                .relations = {{file_of_t, 10, 10, 0}},
                .shared_pool = {100, 10, 2},
                .local_pool = {100, 25, 2}};
  return {.tested = {.target = "target"},
          .relations = {"t"},
          .script = {.steps = {{"TABLE t", "scan"}}},
          .legacy = {run},
          .streamified = {run}};
}

TraceRecord mark_of(Mark mark, std::uint32_t block) {
  return {.mark = mark, .stream = 1, .block = block};
}

TraceRecord ask(std::uint32_t block) {
  return mark_of(Mark::ask, block);
}

TraceRecord callback_end() {
  return ask(no_block);
}

TraceRecord hand_over(std::uint32_t block, int pins) {
  return {.mark = Mark::hand_over, .intact = true, .stream = 1, .block = block, .pins = pins};
}

TraceRecord stream_read(std::uint32_t block, int ring_blocks) {
  return {.mark = Mark::read,
          .stream = 1,
          .block = block,
          .pins = 1,
          .count = 1,
          .requested = 1,
          .pins_taken = 1,
          .allowance = -1,
          .pin_limit = ring_blocks > 0 ? ring_blocks : 100,
          .ring_blocks = ring_blocks};
}

TraceRecord direct_visit(std::uint32_t block, int ring_blocks) {
  return {.mark = Mark::visit, .block = block, .ring_blocks = ring_blocks};
}

TraceRecord event_at(std::uint32_t block) {
  return {.mark = Mark::event, .block = block};
}

faults::Read disk_read(std::uint32_t first_block, std::uint32_t end_block) {
  return {.first_block = first_block, .end_block = end_block, .delivered_end_block = end_block};
}

Run& add_fault(Execution& execution, Outcome& side, const std::string& kind, std::uint32_t block,
               bool mid_block) {
  const Entry fault{
      kind,
      {{"relation", "t"}, {"fork", "main"}, {"block", Number{block}}, {"mid_block", mid_block}}};
  Entries& faults = execution.tested.faults;
  if (std::ranges::count(faults, fault) == 0) faults.push_back(fault);

  faults::Read read = disk_read(block, block + 1);
  read.fired_kinds = bit_of(kind_of(fault));
  read.fired_faults = 1U << (std::ranges::find(faults, fault) - faults.begin());
  if (kind == "eio" || kind == "eintr" || kind == "eof" || mid_block)
    read.delivered_end_block = block;
  if (!side.faulted) side.faulted = side.clean;
  side.faulted->reads.push_back(read);
  return *side.faulted;
}

ActorRun& add_actor(Execution& execution, Outcome& side, const std::string& kind, Role role) {
  execution.tested.actors = {{kind}};
  execution.tested.schedule = {{"step"}};
  execution.script.actors = {{.name = kind, .role = role, .steps = {check("blocks", "")}}};
  if (!side.faulted) side.faulted = side.clean;
  side.faulted->had_a_writer = role == Role::writes;
  return side.faulted->actors.emplace_back(ActorRun{.has_begun = true, .steps = {{}}});
}

TraceRecord turn(int from, int to, TurnCause cause) {
  return {.mark = Mark::turn,
          .relation = faults::no_relation,
          .actor = static_cast<std::int8_t>(from),
          .block = no_block,
          .count = static_cast<std::int16_t>(to),
          .requested = static_cast<std::int16_t>(cause)};
}

void fail_with(Run& run, const std::string& sqlstate, const std::string& message) {
  run.error = run.steps.back().error = SqlError{sqlstate, message};
}

void run_out_of_buffers(Run& run) {
  fail_with(run, "XX000", "no unpinned buffers available");
}

void crash(Run& run) {
  run.steps.clear();
  run.crash_or_hang = CrashOrHang{false, "segmentation-fault", "terminated by signal 11"};
}

std::string verdict_of(const std::string& property, const Execution& execution) {
  const Judge judge{{*find_named(all_properties(), property)}};
  const Verdict verdict = judge.of_case(execution).verdicts.at(property);
  std::string text = verdict.status == Verdict::held       ? "held"
                     : verdict.status == Verdict::violated ? "violated:"
                                                           : "not applicable: " + verdict.reason;
  for (const Violation& violation : verdict.violations) text += " " + violation.detail;
  for (const std::string& difference : verdict.excused) text += "; excused: " + difference;
  return text;
}

std::string verdict_of(const std::string& property, const StreamTrace& trace) {
  Execution execution = plain_execution();
  execution.streamified.clean.trace = trace;
  return verdict_of(property, execution);
}

}  // namespace streamcheck
