#include "framework/engine/record/whereabouts.h"

#include <fmt/core.h>

#include <regex>

#include "framework/evidence/runs.h"
#include "framework/server/symbols.h"

namespace streamcheck {
namespace {

// A forgotten reset or resume looks like this. Gives null if there is none.
const TraceRecord* first_call_after_an_end(const Run& run) {
  std::map<std::uint32_t, Mark> last_marks;  // by stream
  for (const TraceRecord& record : run.trace) {
    if (record.stream == 0 || record.relation < 0) continue;
    if (std::exchange(last_marks[record.stream], record.mark) == Mark::exhausted &&
        record.mark == Mark::exhausted)
      return &record;
  }
  return nullptr;
}

class PlaceFinder {
 public:
  PlaceFinder(const Execution& execution, const Run& run, Whereabouts& where)
      : execution_(execution), run_(run), where_(where) {}

  void add_stream_of(const TraceRecord& breach) {
    for (const TraceRecord& record : run_.trace) {
      if (record.mark == Mark::begin && record.stream == breach.stream)
        add(fmt::format("The stream on {} was begun", relation_of(record)), record);
    }
    add_open_streams(&breach);
  }

  // At that record, or at the end of the run.
  void add_open_streams(const TraceRecord* at = nullptr) {
    constexpr std::size_t most_named = 3;
    std::map<std::uint32_t, const TraceRecord*, std::greater<>> open;
    for (const TraceRecord& record : run_.trace) {
      if (at != nullptr && record.stream == at->stream && record.mark == at->mark &&
          record.block == at->block)
        break;
      if (record.mark == Mark::begin && record.relation >= 0 &&
          (at == nullptr || record.stream != at->stream))
        open[record.stream] = &record;
      if (record.mark == Mark::end) open.erase(record.stream);
    }
    std::set<std::uint16_t> callers;
    for (const auto& [stream, begin] : open) {
      if (callers.size() < most_named && callers.insert(begin->caller).second)
        add(fmt::format("{} stream on {} was still open. It was begun",
                        at != nullptr ? "Another" : "A", relation_of(*begin)),
            *begin);
    }
  }

  void add_taker_of_a_leaked_pin(const std::string& warning) {
    static const std::regex pin(R"(rel=\S*?(\d+), blockNum=(\d+))");
    std::smatch parts;
    if (!std::regex_search(warning, parts, pin)) return;
    std::set<std::uint16_t> callers;
    for (const TraceRecord& record : run_.trace) {
      if (!is_visit(record) || record.relation < 0 || std::to_string(record.block) != parts[2] ||
          std::to_string(run_.relations.at(record.relation).file_number) != parts[1] ||
          !callers.insert(record.caller).second)
        continue;
      add(fmt::format("The pin is on block {} of {}, which was {}", record.block,
                      relation_of(record),
                      record.mark == Mark::visit ? "read" : "taken from its stream"),
          record);
    }
  }

  void add_call_after_the_end(const TraceRecord& call) {
    add(fmt::format("The stream on {} had ended, and was neither reset nor resumed before it was "
                    "asked again",
                    relation_of(call)),
        call);
  }

  void add_streams_of_step(std::size_t step) {
    std::set<std::uint16_t> callers;
    std::set<std::uint32_t> in_use;
    for (const TraceRecord& record : run_.trace) {
      if (record.statement == step && record.relation >= 0) in_use.insert(record.stream);
    }
    for (const TraceRecord& record : run_.trace) {
      if (record.mark == Mark::begin && in_use.contains(record.stream) && callers.size() < 3 &&
          callers.insert(record.caller).second)
        add(fmt::format("The statement reads {} through a stream that was begun",
                        relation_of(record)),
            record);
    }
  }

 private:
  [[nodiscard]] std::string relation_of(const TraceRecord& record) const {
    return record.relation >= 0 ? execution_.relations.at(record.relation) : "another relation";
  }

  void add(const std::string& what, const TraceRecord& record) {
    if (!run_.callers || !run_.callers->contains(record.caller)) return;
    const Frames frames = frames_at({run_.callers->at(record.caller)});
    if (!frames.empty()) where_.places.push_back({what, frames.front()});
  }

  const Execution& execution_;
  const Run& run_;
  Whereabouts& where_;
};

}  // namespace

Frames backtrace_of(const CrashOrHang& crash_or_hang) {
  static const std::set<std::string> reporting{"ExceptionalCondition", "errfinish"};
  static const std::set<std::string> outermost{"PostgresMain", "BackgroundWorkerMain",
                                               "postmaster_child_launch"};
  Frames frames = frames_at(crash_or_hang.stack);
  if (!frames.empty() && reporting.contains(frames.front().function)) frames.erase(frames.begin());
  frames.erase(std::ranges::find_if(
                   frames, [](const Frame& frame) { return outermost.contains(frame.function); }),
               frames.end());
  return frames;
}

Whereabouts whereabouts_of(const Execution& execution, const Failure& failure) {
  Whereabouts where;
  for (const Run* run : runs_of(execution.streamified) + runs_of(execution.legacy)) {
    PlaceFinder finder(execution, *run, where);
    if (run->crash_or_hang && failure.signature.ends_with("/" + run->crash_or_hang->title)) {
      where.backtrace = backtrace_of(*run->crash_or_hang);
      finder.add_open_streams();
      return where;
    }
    for (const std::string& warning : run->warnings) {
      if (failure.message.ends_with(warning) ||
          (failure.property == "clean-reset" && !failure.breach))
        finder.add_taker_of_a_leaked_pin(warning);
      if (!where.places.empty()) return where;
    }
    if (failure.breach &&
        std::ranges::count(run->trace, failure.breach->stream, &TraceRecord::stream) > 0) {
      finder.add_stream_of(*failure.breach);
      return where;
    }
  }
  PlaceFinder finder(execution, execution.streamified.clean, where);
  const TraceRecord* call = first_call_after_an_end(execution.streamified.clean);
  if (call != nullptr && first_call_after_an_end(execution.legacy.clean) == nullptr)
    finder.add_call_after_the_end(*call);
  finder.add_streams_of_step(failure.step);
  where.follows_random_numbers = may_follow_random_numbers(execution);
  return where;
}

}  // namespace streamcheck
