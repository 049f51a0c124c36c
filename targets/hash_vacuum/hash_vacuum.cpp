// VACUUM of a hash index, which reads the primary page of each bucket and must miss none, also
// when a second backend splits buckets meanwhile.
#include <fmt/core.h>

#include "framework/evidence/runs.h"
#include "framework/fixtures/index_vacuum.h"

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

// Enough to use up the file's spare pages, and with no look-ahead, whose pins would prevent them.
Case splits_at(Number block, bool stay_uncleaned) {
  return {.settings = {{"maintenance_io_concurrency", Number{0}}, {"io_combine_limit", Number{1}}},
          .fixture = {{"blocks", Number{40}},
                      {"dead_percent", Number{100}},
                      {"dead_one_in", Number{9}},
                      {"splits_uncleaned", stay_uncleaned}},
          .events = {{"grow", {{"block", block}, {"blocks", Number{120}}}}}};
}

Case doubled_under_the_first_bucket() {
  return {.fixture = {{"blocks", Number{1}}, {"dead_percent", Number{100}}},
          .events = {{"grow", {{"block", Number{2}}, {"blocks", Number{35}}}}}};
}

}  // namespace

Target target() {
  Target target = index_vacuum_target(
      {.name = "hash-vacuum",
       .summary = "VACUUM of a hash index (hashbulkdelete), with buckets split meanwhile",
       .has_bundled_implementation = true,
       .callbacks = {"hash_bulkdelete_read_stream_cb"},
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
  target.rare_cases += {doubled_under_the_first_bucket(), splits_at(60, false), splits_at(2, true)};
  target.due_states = {{"reset-for-new-buckets"}, {"reset-for-stale-metapage"}};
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
