#pragma once

#include "framework/engine/execute/executor.h"
#include "framework/model/summaries/measurement.h"

namespace streamcheck {

inline constexpr int least_bench_rounds = 5;

// Times the target's example on both sides in turn, with the monitor and the faults off. One
// monitored run of each side comes first, to count its reads and prove that it reaches the path.
// Rounds go on until the interval is narrow or `time` is up.
Measurement measure(Executor& executor, const Target& target, double size, Seconds time,
                    Measurement row);

Spread spread_of(std::vector<double> samples);

// One unmonitored run of the steps, unless `mode` asks for recording.
struct Timing {
  double elapsed_ms;
  double io_ms;
};
Timing time_steps(ReusedCluster& reused, const RunInput& input, const Control::Mode& mode);

}  // namespace streamcheck
