#include "framework/engine/testbed.h"

#include <future>

namespace streamcheck {

using namespace std::chrono_literals;

Testbed::Testbed(Servers servers, TestbedOptions options, Summary start)
    : servers_(servers),
      options_(std::move(options)),
      known_bugs_(options_.corpus, servers),
      ledger_(std::move(start)) {}

void Testbed::work_with_own_runner(const std::function<void(Runner&)>& work) {
  Runner runner(servers_);
  try {
    work(runner);
  } catch (const Interrupted&) {
    ledger_.update([](Summary& summary) { summary.interrupted = true; });
  } catch (...) {
    stop();
    throw;
  }
  const std::lock_guard lock(mutex_);
  for (const auto& [location, under_test] : runner.tested_rig().callbacks())
    callbacks_[location] |= under_test;
}

void Testbed::run_workers(const std::function<void(Runner&)>& work,
                          const std::function<void()>& tick) {
  const auto started = std::chrono::steady_clock::now();
  const double earlier_seconds = ledger_.snapshot().seconds;
  const auto note_time = [&] {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started;
    ledger_.update([&](Summary& summary) { summary.seconds = earlier_seconds + elapsed.count(); });
  };

  std::vector<std::future<void>> workers(options_.jobs);
  for (auto& worker : workers)
    worker = std::async(std::launch::async, [&] { work_with_own_runner(work); });
  try {
    for (auto& worker : workers) {
      while (worker.wait_for(250ms) != std::future_status::ready) {
        note_time();
        tick();
      }
    }
  } catch (...) {
    stop();
    throw;
  }
  note_time();
  for (auto& worker : workers) worker.get();
}

const Calibration& Testbed::calibration_of(const Target& target, Runner& runner) {
  std::unique_lock all(mutex_);
  Calibrated& calibrated = calibrations_[&target];
  all.unlock();

  const std::lock_guard lock(calibrated.mutex);
  if (!calibrated.result) {
    calibrated.result = calibrate(runner, target);
    ledger_.update([&](Summary& summary) {
      TargetTally& tally = tally_of(summary, target.name);
      tally.calibrated = true;
      tally.sides = calibrated.result->sides;
      tally.skipped = calibrated.result->skipped;
      for (const std::string& state : target.states) tally.states.emplace(state, 0);
    });
  }
  return *calibrated.result;
}

std::optional<Sides> Testbed::sides_of(const Target& target, Runner& runner) {
  const Calibration& calibration = calibration_of(target, runner);
  return calibration.skipped.empty() ? std::optional(calibration.sides) : std::nullopt;
}

}  // namespace streamcheck
