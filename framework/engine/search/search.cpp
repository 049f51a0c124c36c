#include "framework/engine/search/search.h"

#include <sys/prctl.h>

#include <future>

#include "framework/engine/search/worker.h"
#include "framework/system/stopwatch.h"

namespace streamcheck {

void Search::run(CaseSource& source, const std::function<void()>& tick) {
  on_all_workers([&](Worker& worker) { worker.run(source); }, tick);
}

void Search::choose_sides_of(const Targets& targets) {
  std::atomic<std::size_t> next{0};
  const auto work = [&](Worker& worker) {
    for (std::size_t index = next++; index < targets.size() && !stopping_; index = next++) {
      const SideChoice* choice = worker.sides_of(*targets[index]);
      // The others may well be lost too, and each would delay the finding.
      if (choice != nullptr && choice->example_is_lost) next = targets.size();
    }
  };
  if (targets.size() > 1) on_all_workers(work, {});
}

void Search::shrink_all(const std::vector<Finding>& findings, const TargetLookup& target_of) {
  std::atomic<std::size_t> next{0};
  const auto work = [&](Worker& worker) {
    for (std::size_t index = next++; index < findings.size(); index = next++)
      worker.shrink_and_confirm(findings[index], target_of(findings[index].smallest));
  };
  on_all_workers(work, {});
}

void Search::stop_for(const Problem& problem) {
  stop();
  // What the other workers then run into has the same cause.
  if (!has_problem_.exchange(true)) recorder_.note_problem(problem);
}

void Search::in_worker_thread(int number, const std::function<void(Worker&)>& work) {
  // A held read is released after a pause of 10 us, to which the kernel would add 50.
  prctl(PR_SET_TIMERSLACK, 1000);
  Worker worker(*this, number);
  try {
    work(worker);
  } catch (const Interrupted&) {
    recorder_.update([](Summary& summary) { summary.interrupted = true; });
  } catch (const std::exception& error) {
    stop_for(problem_of(error));
  }
  const std::lock_guard lock(mutex_);
  for (const auto& [location, under_test] : worker.executor().tested_cluster().callbacks())
    callbacks_[location] |= under_test;
}

void Search::on_all_workers(const std::function<void(Worker&)>& work,
                            const std::function<void()>& tick) {
  constexpr std::chrono::milliseconds tick_interval{250};
  const Stopwatch stopwatch;
  const double earlier_seconds = recorder_.snapshot().seconds;
  const auto note_time = [&] {
    recorder_.update(
        [&](Summary& summary) { summary.seconds = earlier_seconds + stopwatch.elapsed().count(); });
  };

  std::vector<std::future<void>> threads(options_.jobs);
  for (int number = 0; number < options_.jobs; ++number)
    threads[number] =
        std::async(std::launch::async, [&, number] { in_worker_thread(number, work); });
  try {
    for (auto& thread : threads) {
      while (thread.wait_for(tick_interval) != std::future_status::ready) {
        note_time();
        if (tick) tick();
      }
    }
  } catch (...) {
    stop();
    throw;
  }
  note_time();
  for (auto& thread : threads) thread.get();
}

}  // namespace streamcheck
