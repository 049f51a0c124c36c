// VACUUM of a hash index, which reads the primary page of each bucket and must miss none, also
// when a second backend splits buckets meanwhile.
#include <fmt/core.h>

#include "framework/fixtures/index_vacuum.h"
#include "framework/model/outcomes/outcome.h"

namespace streamcheck::targets::hash_vacuum {
namespace {

using namespace fixtures;

// A reset either comes after the callback has ended, or cuts it short.
Rows resets_of(const Run& run) {
  Rows resets;
  for (const StreamTrace& stream : streams_of(run)) {
    if (stream.front().relation != 0) continue;
    Number due = 0;
    bool ended = false;
    for (const TraceRecord& record : stream) {
      if (record.mark == Mark::ask) ended = record.block == no_block;
      if (record.mark == Mark::ask && !ended) ++due;
      if (record.mark == Mark::hand_over) --due;
      if (record.mark != Mark::reset) continue;
      resets.emplace_back(ended && due == 0 ? "reset-for-new-buckets" : "reset-for-stale-metapage");
      due = 0;
    }
  }
  return resets;
}

}  // namespace

Target target() {
  Target target = index_vacuum_target(
      {.name = "hash-vacuum",
       .summary = "VACUUM of a hash index (hashbulkdelete), with buckets split meanwhile",
       .has_bundled_implementation = true,
       .callbacks = {"hash_bulkdelete_read_stream_cb"},
       .states = {"reset-for-new-buckets", "reset-for-stale-metapage"},
       .mutants = {{"hash-vacuum-no-reset-after-split", "expected-result",
                    "the stream is not reset when buckets were added"},
                   {"hash-vacuum-ignores-new-buckets", "sees-growth",
                    "the loop ends at the last bucket that it knew at the start"}}},
      {.kind = hash_index(),
       .counts_down = true,
       // Its delay point is under the bucket's lock, which holds interrupts off.
       .due = {.delay_points = true, .ring = DueEffects::Ring::as_vacuum},
       .must_visit_query =
           fmt::format("SELECT block FROM pages_of('i') WHERE {} = 2", hash_page_type)});
  // The file grows only when its spare bucket pages are used up, and a pin prevents a split.
  target.rare_cases.push_back(
      {.settings = {{"maintenance_io_concurrency", Number{0}}, {"io_combine_limit", Number{1}}},
       .fixture = target.example(1).fixture,
       .events = {{"grow", {{"block", Number{60}}, {"blocks", Number{60}}}}}});
  target.script = [vacuum = target.script](const Case& tested) {
    Script script = vacuum(tested);
    script.states_of = resets_of;
    // A bucket is squeezed only if nobody else has it pinned.
    script.skips_pinned_pages_of.emplace_back("i");
    return script;
  };
  return target;
}

}  // namespace streamcheck::targets::hash_vacuum
