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
  rare.steps += {reset_to(81, 19, 1), take(3)};
  return rare;
}

// Each stream reads as far ahead as it may: over scattered blocks, and then over a run.
Case at_the_limits_of(Values settings, const char* persistence = "logged") {
  Case rare{.settings = std::move(settings),
            .fixture = {{"blocks", Number{200}}, {"persistence", persistence}}};
  for (const bool maintenance : {false, true}) {
    rare.steps += {{"begin",
                    {{"blocks", run_of(0, 40, 2) + run_of(80, 120, 1)},
                     {"maintenance", maintenance},
                     {"full", true},
                     {"data_bytes", Number{maintenance ? 0 : 4}}}},
                   {"drain"},
                   {"evict"}};
  }
  return rare;
}

Case with_a_small_ring() {
  return {.fixture = {{"blocks", Number{40}},
                      {"strategy", "vacuum"},
                      {"ring_blocks", Number{8}},
                      {"full", true}},
          .steps = {{"drain"}}};
}

}  // namespace

std::vector<Case> rare_cases() {
  return {resets_in_every_state(),
          with_a_small_ring(),
          at_the_limits_of({{"effective_io_concurrency", Number{0}}}),
          at_the_limits_of(
              {{"maintenance_io_concurrency", Number{2}}, {"io_combine_limit", Number{4}}}),
          at_the_limits_of({{"tablespace_io_concurrency", Number{3}}}),
          at_the_limits_of({{"temp_buffers", Number{100}}}, "temporary")};
}

}  // namespace streamcheck::targets::stream_api
