#include "framework/engine/execute/timed_runs.h"

#include <fmt/core.h>

#include <cmath>

#include "framework/evidence/runs.h"
#include "framework/model/errors.h"
#include "framework/schema/schema.h"
#include "framework/system/stopwatch.h"

namespace streamcheck {
namespace {

using Milliseconds = std::chrono::duration<double, std::milli>;

// A path that writes needs a new fixture for each of its runs.
constexpr double scale_of_readers = 80;
constexpr double scale_of_writers = 12;
constexpr double bench_pool_blocks = 16'384;

Case bench_case(const Target& target, double size, const Measurement& row) {
  const bool writes = target.script(example_of(target, 1)).effect != Effect::none;
  Case tested = example_of(
      target,
      std::max<Number>(1, std::llround(size * (writes ? scale_of_writers : scale_of_readers))));
  tested.io_method = row.io_method;
  tested.settings["shared_buffers"] = Number{std::llround(bench_pool_blocks * std::max(1.0, size))};
  if (row.cold) tested.settings["debug_io_direct"] = "data";
  for (const std::string& relation : row.cold ? Rows{} : target.relations) {
    tested.cached.push_back(
        {relation, {{"first", Number{0}}, {"count", Number{no_block}}, {"stride", Number{1}}}});
  }
  return tested;
}

double io_ms_so_far(ReusedCluster& reused) {
  reused.require({"SELECT pg_stat_force_next_flush()"});
  return std::stod(
      reused.require({"SELECT sum(read_time) FROM pg_stat_io WHERE object <> 'wal'"}).at(0));
}

[[noreturn]] void refuse_to_measure(const Target& target, const std::string& problem) {
  throw CannotTest(
      fmt::format("{} cannot be measured: {}", target.name, problem),
      fmt::format("See what `streamcheck run {}` says, or give another --size.", target.name));
}

Run counting_run(ReusedCluster& reused, const RunInput& input) {
  Script steps_only = input.script;
  steps_only.observations.clear();
  steps_only.crashes_before_observing = false;
  Run run = execute_run(reused, {input.tested, input.target, steps_only, input.side, input.options},
                        RunKind::clean);
  if (!completed(run))
    refuse_to_measure(input.target, run.crash_or_hang ? run.crash_or_hang->detail
                                    : run.error       ? run.error->message
                                                      : "it ran out of buffers");
  return run;
}

struct TimedSide {
  ReusedCluster& reused;
  RunInput input;
  SideFigures& figures;
  std::vector<double> elapsed_ms;
  std::vector<double> io_ms;

  Timing time_once() {
    Control::Mode mode = mode_of(input.side, input.target);
    mode.recording = false;
    return time_steps(reused, input, mode);
  }
};

// A warm-up of each side, and then pairs in alternating order. Gives their median ratio.
double ratio_of_a_round(std::array<TimedSide, 2>& sides, int round) {
  constexpr Seconds least_time{0.15};
  // Two servers differ by a few percent for as long as they live, as their memory and files lie.
  // That is noise too, so each round has new ones.
  if (&sides[0].reused != &sides[1].reused && round > 0) {
    for (TimedSide& side : sides) side.reused.discard();
  }
  for (const int turn : {0, 1}) sides.at((round + turn) % 2).time_once();

  std::vector<double> ratios;
  for (const Stopwatch stopwatch; ratios.size() % 2 == 1 || stopwatch.elapsed() < least_time;) {
    for (const int turn : {0, 1}) {
      TimedSide& side = sides.at((round + ratios.size() + turn) % 2);
      const Timing timing = side.time_once();
      side.elapsed_ms.push_back(timing.elapsed_ms);
      side.io_ms.push_back(timing.io_ms);
    }
    ratios.push_back(sides[0].elapsed_ms.back() / sides[1].elapsed_ms.back());
  }
  std::ranges::sort(ratios);
  return std::sqrt(ratios[ratios.size() / 2 - 1] * ratios[ratios.size() / 2]);
}

}  // namespace

Spread spread_of(std::vector<double> samples) {
  std::ranges::sort(samples);
  return {samples.at(samples.size() / 2), samples.front(), samples.back()};
}

Timing time_steps(ReusedCluster& reused, const RunInput& input, const Control::Mode& mode) {
  reused.start_for(input.tested, input.target, input.options.statement_limit);
  if (input.script.needs_sole_connection) reused.sessions().close_all_but_the_first();
  reused.provide_fixture(input.script);
  if (input.script.effect != Effect::none) reused.invalidate_fixture();
  Control& control = reused.cluster().control();
  watch_relations(control, input.tested, input.target);
  prepare_steps(reused, input, true);
  const double io_before = io_ms_so_far(reused);

  const auto drain = [&] { control.trace.drain([](const TraceRecord&) {}); };
  control.mode = mode;
  const auto started = std::chrono::steady_clock::now();
  for (const Statement& step : input.script.steps) {
    const Result result = reused.sessions().execute(step.session, step.sql, drain);
    if (result.error) refuse_to_measure(input.target, result.error->message);
  }
  const Milliseconds elapsed = std::chrono::steady_clock::now() - started;
  if (reused.sessions().connection(Session::under_test).in_transaction())
    reused.require({"COMMIT"});
  control.mode = {};
  drain();
  return {elapsed.count(), io_ms_so_far(reused) - io_before};
}

Measurement measure(Executor& executor, const Target& target, double size, Seconds time,
                    Measurement row) {
  const Case tested = bench_case(target, size, row);
  const Case for_legacy = executor.for_legacy(tested);
  const Script script = target.script(tested);
  std::array<TimedSide, 2> sides{{{executor.legacy_cluster(),
                                   {for_legacy, target, script, legacy_side(row.sides)},
                                   row.legacy},
                                  {executor.tested_cluster(),
                                   {tested, target, script, streamified_side(row.sides, tested)},
                                   row.streamified}}};
  Execution counted{tested, target.relations, script, row.sides};
  for (TimedSide& side : sides) {
    side.reused.extra_settings = {{"track_io_timing", "on"}};
    side.input.options.statement_limit = std::chrono::hours(1);
    counted.streamified.clean = counting_run(side.reused, side.input);
    side.figures.reads =
        std::ranges::count(counted.streamified.clean.reads, 0, &faults::Read::relation);
  }
  if (!reached_path(counted)) refuse_to_measure(target, "the run never reached its code path");
  row.blocks = counted.streamified.clean.relations.front().blocks_after;

  constexpr double narrow_enough = 1.06;  // from one end of the interval to the other
  std::vector<double> ratios;
  const auto is_done = [&, stopwatch = Stopwatch()] {
    if (row.rounds < least_bench_rounds) return false;
    row.speedup = speedup_of(ratios);
    return row.speedup.high < narrow_enough * row.speedup.low || stopwatch.elapsed() >= time;
  };
  for (; !is_done(); ++row.rounds) ratios.push_back(ratio_of_a_round(sides, row.rounds));
  for (TimedSide& side : sides) {
    side.figures.elapsed_ms = spread_of(side.elapsed_ms);
    side.figures.io_ms = spread_of(side.io_ms);
  }
  row.ratios = spread_of(ratios);
  return row;
}

}  // namespace streamcheck
