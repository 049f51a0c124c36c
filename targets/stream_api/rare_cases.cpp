#include "targets/stream_api/rare_cases.h"

namespace streamcheck::targets::stream_api {
namespace {

Numbers run_of(Number first, Number count, Number stride) {
  Numbers blocks;
  for (Number index = 0; index < count; ++index) blocks.push_back(first + index * stride);
  return blocks;
}

Entry reset_to(Number first, Number count, Number stride) {
  return {"reset", {{"blocks", run_of(first, count, stride)}}};
}

Entry take(Number count) {
  return {"next", {{"count", count}}};
}

// With one read in flight at a time, a gap or a cached block leaves the next one waiting.
Case resets_in_every_state() {
  Case rare{
      .settings = {{"effective_io_concurrency", Number{1}}},
      .fixture = {{"blocks", Number{200}}},
      .cached = {{"t", {{"count", Number{10}}}},
                 {"t", {{"first", Number{102}}, {"count", Number{33}}, {"stride", Number{3}}}}},
      .steps = {reset_to(0, 0, 1), reset_to(0, 20, 1), take(15)}};
  for (Number taken = 4; taken < 7; ++taken) {
    rare.steps += {reset_to(taken * 20 - 60, 10, 2), take(taken), reset_to(taken * 30 - 20, 30, 1),
                   take(taken + 2)};
  }
  rare.steps += {reset_to(81, 19, 1), take(3), reset_to(0, 0, 1), take(1)};
  return rare;
}

// Each stream reads as far ahead as it may: over scattered blocks, and then over a run.
Case at_the_limits_of(Values settings, const char* persistence = "logged", bool on_smgr = false) {
  settings.emplace("shared_buffers", Number{1024});
  Case rare{.settings = std::move(settings),
            .fixture = {{"blocks", Number{200}}, {"persistence", persistence}}};
  for (const bool maintenance : {false, true}) {
    rare.steps += {{"begin",
                    {{"blocks", run_of(0, 40, 2) + run_of(80, 120, 1)},
                     {"maintenance", maintenance},
                     {"full", true},
                     {"on_smgr", on_smgr},
                     {"data_bytes", Number{maintenance ? 0
                                           : on_smgr   ? 8200
                                                       : 4}}}},
                   {"drain"},
                   {"evict"}};
  }
  return rare;
}

// Only local buffers allow as many pins as a stream's 16-bit counters can hold. Each scattered
// block doubles the look-ahead, and a few blocks that come again and again keep it from the list's
// end.
Case as_far_ahead_as_can_be() {
  Numbers blocks = run_of(0, 30, 2);
  while (blocks.size() < 17'000) blocks += run_of(60, 140, 1);
  return {.settings = {{"shared_buffers", Number{40'000}},
                       {"temp_buffers", Number{131'072}},
                       {"effective_io_concurrency", Number{1000}},
                       {"io_max_combine_limit", Number{128}},
                       {"io_combine_limit", Number{128}}},
          .fixture = {{"blocks", Number{200}}, {"persistence", "temporary"}},
          .steps = {{"begin", {{"blocks", blocks}}}, {"drain"}}};
}

// The consumer and a second stream use up the backend's allowance while the first is under way.
Case short_of_pins(const char* persistence) {
  Case rare{.settings = {{"shared_buffers", Number{256}}, {"temp_buffers", Number{100}}},
            .fixture = {{"blocks", Number{200}}, {"persistence", persistence}}};
  for (const Number stream : {0, 1}) {
    const Number first = 100 * stream;
    rare.steps.push_back({"begin",
                          {{"stream", stream},
                           {"blocks", run_of(first, 40, 1) + run_of(first + 50, 3, 1) +
                                          run_of(first + 55, 20, 2)}}});
  }
  for (Number turn = 0; turn < 8; ++turn) {
    rare.steps.push_back(
        {"next", {{"stream", turn % 2}, {"count", Number{13}}, {"hold", turn < 4}}});
    if (turn == 5) rare.steps.push_back({"release"});
  }
  return rare;
}

// The consumer uses up the allowance while the first stream has a read half built, and resets that.
Case reset_short_of_pins(const char* persistence) {
  Case rare{.settings = {{"shared_buffers", Number{256}},
                         {"temp_buffers", Number{100}},
                         {"effective_io_concurrency", Number{1}}},
            .fixture = {{"blocks", Number{200}}, {"persistence", persistence}}};
  for (const Number taken : {9, 18, 25, 36}) {
    rare.steps += {{"begin", {{"blocks", run_of(0, 100, 1)}}},
                   take(taken),
                   {"begin", {{"stream", Number{1}}, {"blocks", run_of(100, 30, 1)}}},
                   {"next", {{"stream", Number{1}}, {"count", Number{25}}, {"hold", true}}},
                   reset_to(0, 10, 1),
                   {"drain"},
                   {"release"},
                   {"evict"}};
  }
  return rare;
}

// Cached stretches are long enough for the look-ahead to shrink, and end in every way.
Case into_and_out_of_the_fast_path(bool uncounted) {
  Numbers blocks;
  for (Number round = 0; round < 8; ++round) {
    blocks += run_of(0, 20 + round, 1) + run_of(40 + 20 * round, 1 + round, 1 + round % 2) +
              run_of(0, round % 3, 1) + run_of(58 + 20 * round, round % 2 + 1, 1);
  }
  return {.settings = {{"shared_buffers", Number{1024}},
                       {"effective_io_concurrency", Number{1}},
                       {"io_combine_limit", Number{uncounted ? 2 : 4}}},
          .fixture = {{"blocks", Number{200}}},
          .cached = {{"t", {{"count", Number{30}}}}},
          .steps = {{"begin", {{"blocks", blocks}, {"uncounted", uncounted}}}, {"drain"}}};
}

// A cached block splits each run, and a gap follows while no further read may start.
Case split_runs_with_gaps() {
  Numbers blocks;
  for (Number run = 0; run < 16; ++run) blocks += run_of(12 * run, 3 + run % 8, 1);
  return {.settings = {{"shared_buffers", Number{1024}}, {"effective_io_concurrency", Number{1}}},
          .fixture = {{"blocks", Number{200}}},
          .cached = {{"t", {{"first", Number{2}}, {"count", Number{30}}, {"stride", Number{6}}}}},
          .steps = {{"begin", {{"blocks", blocks}, {"full", true}}}, {"drain"}}};
}

// The look-ahead must grow from one block, give up advice in a run, and shrink on cached blocks.
Case adapting_to(const Numbers& blocks, Number concurrency, Number combine_limit) {
  return {
      .settings = {{"effective_io_concurrency", concurrency}, {"io_combine_limit", combine_limit}},
      .fixture = {{"blocks", Number{200}}},
      .steps = {{"begin", {{"blocks", blocks}, {"uncounted", true}}}, {"drain"}}};
}

// Scattered blocks are held in flight until the backend's I/O handles, or the workers' queue, run
// out.
Case with_very_many_reads(Number handles) {
  return {
      .settings = {{"shared_buffers", Number{16'384}},
                   {"effective_io_concurrency", Number{1000}},
                   {"io_max_concurrency", handles},
                   {"io_workers", Number{1}}},
      .fixture = {{"blocks", Number{600}}, {"held_reads", true}},
      .steps = {
          {"begin",
           {{"blocks", run_of(0, handles > 2 ? 300 : 30, 2)}, {"full", true}, {"batching", true}}},
          {"drain"}}};
}

// Few drawn cases have both the setting and a fault that it bears on.
Case tolerating_damage(Values settings, const char* persistence) {
  return {.settings = std::move(settings),
          .fixture = {{"blocks", Number{40}}, {"persistence", persistence}, {"full", true}},
          .steps = {{"drain"}},
          .faults = {{"corrupt", {{"relation", "t"}, {"block", Number{20}}}}}};
}

Case failing_after_a_short_read(const char* fault) {
  return {.fixture = {{"blocks", Number{20}}, {"full", true}},
          .steps = {{"drain"}},
          .faults = {{"short-read", {{"block", Number{3}}}},
                     {fault, {{"block", Number{16}}, {"persistent", true}}}}};
}

// While several reads are in flight.
Case struck_by(Entry fault) {
  return {.fixture = {{"blocks", Number{40}}, {"held_reads", true}},
          .steps = {{"begin", {{"blocks", run_of(0, 20, 2)}, {"full", true}}}, {"drain"}},
          .faults = {std::move(fault)}};
}

Case with_a_small_ring() {
  return {.fixture = {{"blocks", Number{40}},
                      {"strategy", "vacuum"},
                      {"ring_blocks", Number{8}},
                      {"full", true}},
          .steps = {{"drain"},
                    {"evict"},
                    {"reset",
                     {{"blocks", run_of(0, 20, 2) + run_of(1, 20, 2)}, {"clears_strategy", true}}},
                    {"drain"}}};
}

Case resumed_in_every_way() {
  Case rare{.fixture = {{"blocks", Number{40}}}};
  for (const char* how : {"pauses_by_ending", "resumes_early", "full"}) {
    rare.steps +=
        {{"begin", {{"blocks", run_of(0, 40, 1)}, {"pause_every", Number{3}}, {how, true}}},
         {"drain"},
         reset_to(0, 10, 2),
         {"drain"},
         {"evict"}};
  }
  rare.steps += {reset_to(0, 10, 1), {"next-block"}, {"pause"}, {"drain"}};
  return rare;
}

// Down, there and back, in strides and in a cluster, over cold blocks and then over a mix.
Case in_every_direction(Values settings) {
  const Numbers blocks = run_of(59, 40, -1) + run_of(60, 9, 1) + run_of(67, 8, -1) +
                         run_of(120, 10, -2) + Numbers{130, 131, 130, 129, 129, 128, 133, 132} +
                         run_of(199, 60, -1) + run_of(0, 12, 1) + run_of(19, 5, -1);
  Case rare{.settings = std::move(settings), .fixture = {{"blocks", Number{200}}}};
  for (const Number data_bytes : {0, 4}) {
    rare.steps +=
        {{"begin", {{"blocks", blocks}, {"data_bytes", data_bytes}, {"full", data_bytes > 0}}},
         {"drain"},
         {"scatter", {{"cold_percent", Number{80}}}},
         {"reset", {{"blocks", blocks}}},
         {"drain"},
         {"evict"},
         reset_to(99, 60, -1),
         take(21),
         reset_to(99, 60, -1),
         take(30),
         {"evict"}};
  }
  return rare;
}

}  // namespace

std::vector<Case> rare_cases() {
  // The search of a patch takes them in this order, so the first dozen are as unlike as can be.
  return {resets_in_every_state(),
          resumed_in_every_way(),
          failing_after_a_short_read("eio"),
          struck_by({"open-fails", {{"place", "I/O worker"}}}),
          tolerating_damage({{"ignore_checksum_failure", "on"}, {"zero_damaged_pages", "on"}},
                            "logged"),
          struck_by({"cancel", {{"place", "start of a read"}, {"call", Number{4}}}}),
          short_of_pins("logged"),
          short_of_pins("temporary"),
          with_very_many_reads(2),
          with_very_many_reads(1024),
          with_a_small_ring(),
          failing_after_a_short_read("eof"),
          failing_after_a_short_read("corrupt"),
          into_and_out_of_the_fast_path(false),
          tolerating_damage({{"ignore_checksum_failure", "on"}}, "temporary"),
          tolerating_damage({{"ignore_checksum_failure", "on"}}, "logged"),
          tolerating_damage({{"zero_damaged_pages", "on"}}, "logged"),
          tolerating_damage({{"zero_damaged_pages", "on"}}, "temporary"),
          at_the_limits_of({{"effective_io_concurrency", Number{0}}}),
          at_the_limits_of(
              {{"maintenance_io_concurrency", Number{2}}, {"io_combine_limit", Number{4}}}),
          at_the_limits_of({{"tablespace_io_concurrency", Number{3}}}),
          at_the_limits_of({{"temp_buffers", Number{100}}}, "temporary"),
          at_the_limits_of({{"tablespace_io_concurrency", Number{3}}}, "logged", true),
          at_the_limits_of({{"io_combine_limit", Number{2}}}),
          as_far_ahead_as_can_be(),
          split_runs_with_gaps(),
          adapting_to(run_of(0, 50, 2) + run_of(101, 99, 1), 4, 2),
          adapting_to(run_of(0, 100, 1) + run_of(0, 100, 1) + run_of(0, 100, 1), 1, 16),
          reset_short_of_pins("logged"),
          reset_short_of_pins("temporary"),
          into_and_out_of_the_fast_path(true),
          in_every_direction({}),
          in_every_direction({{"shared_buffers", Number{128}}}),
          in_every_direction(
              {{"effective_io_concurrency", Number{1}}, {"io_combine_limit", Number{4}}})};
}

}  // namespace streamcheck::targets::stream_api
