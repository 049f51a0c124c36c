#include "framework/engine/bench.h"

#include <fmt/core.h>

#include <cmath>

#include "framework/engine/calibration.h"
#include "framework/model/errors.h"
#include "framework/model/schema.h"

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

double io_ms_so_far(Rig& rig) {
  rig.require({"SELECT pg_stat_force_next_flush()"});
  return std::stod(
      rig.require({"SELECT sum(read_time) FROM pg_stat_io WHERE object <> 'wal'"}).at(0));
}

[[noreturn]] void refuse(const Target& target, const std::string& problem) {
  throw CannotTest(
      fmt::format("{} cannot be measured: {}", target.name, problem),
      fmt::format("See what `streamcheck run {}` says, or give another --size.", target.name));
}

Run counting_run(Rig& rig, const Job& job) {
  Script steps_only = job.script;
  steps_only.observations.clear();
  steps_only.crashes_before_observing = false;
  Run run = run_pass(rig, {job.tested, job.target, steps_only, job.side}, Pass::clean);
  if (!completed(run))
    refuse(job.target, run.loss    ? run.loss->detail
                       : run.error ? run.error->message
                                   : "it ran out of buffers");
  return run;
}

}  // namespace

Spread spread_of(std::vector<double> samples) {
  std::ranges::sort(samples);
  return {samples.at(samples.size() / 2), samples.front(), samples.back()};
}

Timing time_steps(Rig& rig, const Job& job, const Control::Mode& mode) {
  rig.start_for(job.tested);
  if (job.script.needs_sole_connection) rig.sessions().close_second();
  rig.provide_fixture(job.script);
  if (job.script.effect != Effect::none) rig.spoil_fixture();
  Control& control = rig.cluster().control();
  watch_relations(control, job.tested, job.target);
  prepare_steps(rig, job, true);
  const double io_before = io_ms_so_far(rig);

  const auto drain = [&] { control.trace.drain([](const TraceRecord&) {}); };
  control.mode = mode;
  const auto started = std::chrono::steady_clock::now();
  for (const Statement& step : job.script.steps) {
    const Result result = rig.sessions().execute(step.session, step.sql, drain);
    if (result.error) refuse(job.target, result.error->message);
  }
  const Milliseconds elapsed = std::chrono::steady_clock::now() - started;
  if (rig.sessions().connection(Session::under_test).in_transaction()) rig.require({"COMMIT"});
  control.mode = {};
  drain();
  return {elapsed.count(), io_ms_so_far(rig) - io_before};
}

Measurement measure(Runner& runner, const Target& target, double size, Measurement row) {
  const Case tested = bench_case(target, size, row);
  const Case for_legacy = runner.for_legacy(tested);
  const Script script = target.script(tested);
  struct Contender {
    Rig& rig;
    Job job;
    SideFigures& figures;
    std::vector<double> elapsed_ms;
    std::vector<double> io_ms;
  };
  std::array<Contender, 2> sides{
      {{runner.legacy_rig(), {for_legacy, target, script, legacy_side(row.sides)}, row.legacy},
       {runner.tested_rig(),
        {tested, target, script, streamified_side(row.sides, tested)},
        row.streamified}}};
  Trial counted{tested, target.relations, script, row.sides};
  for (Contender& side : sides) {
    side.rig.extra_settings = {{"track_io_timing", "on"}};
    side.rig.hang_timeout = std::chrono::hours(1);
    counted.streamified.clean = counting_run(side.rig, side.job);
    side.figures.reads =
        std::ranges::count(counted.streamified.clean.reads, 0, &faults::Read::relation);
  }
  if (!reached_path(counted)) refuse(target, "the run never reached its code path");
  row.blocks = counted.streamified.clean.relations.front().blocks_after;

  std::vector<double> speedups;
  for (int round = 0; round < bench_rounds; ++round) {
    for (const int turn : {0, 1}) {
      Contender& side = sides.at((round + turn) % 2);
      Control::Mode mode = mode_of(side.job.side, target);
      mode.recording = false;
      const Timing timing = time_steps(side.rig, side.job, mode);
      side.elapsed_ms.push_back(timing.elapsed_ms);
      side.io_ms.push_back(timing.io_ms);
    }
    speedups.push_back(sides[0].elapsed_ms.back() / sides[1].elapsed_ms.back());
  }
  for (Contender& side : sides) {
    side.figures.elapsed_ms = spread_of(side.elapsed_ms);
    side.figures.io_ms = spread_of(side.io_ms);
  }
  row.speedup = spread_of(speedups);
  return row;
}

}  // namespace streamcheck
