#include "framework/report/trace_report.h"

#include <fmt/core.h>

#include "framework/report/text.h"
#include "framework/schema/schedule.h"
#include "framework/system/unicode.h"

namespace streamcheck {
namespace {

constexpr std::size_t column_width = 58;

std::string in_column_of(int actor, const std::string& text) {
  return std::string(actor * column_width, ' ') + text + "\n";
}

std::string entry_text(const TimelineEntry& entry) {
  std::string text = fmt::format("  {} {:<10}", entry.diverges ? ">>>" : "   ", entry.kind);
  text += entry.pins < 0 ? entry.detail : fmt::format("{:<30} pins {}", entry.detail, entry.pins);
  return entry.limit < 0 ? text : text + fmt::format(" of {}", entry.limit);
}

std::string column_heads(const Case& tested) {
  if (tested.actors.empty()) return "";
  std::string heads;
  for (int actor = 0; actor <= std::ssize(tested.actors); ++actor) {
    heads.resize(actor * column_width, ' ');
    heads += "  " + name_of_actor(tested, actor);
  }
  return heads + "\n";
}

std::string side_text(const std::vector<TimelineEntry>& entries, const Case& tested,
                      const Script& script) {
  std::string text = column_heads(tested);
  std::array<std::size_t, actor_count> steps_shown{};
  for (const TimelineEntry& entry : entries) {
    if (entry.kind == "turn") {
      text += "  ==== turn " + entry.detail + "\n";
      continue;
    }
    const Statements& steps =
        entry.actor == 0 ? script.steps : script.actors.at(entry.actor - 1).steps;
    for (std::size_t& shown = steps_shown.at(entry.actor);
         shown <= entry.step && shown < steps.size(); ++shown) {
      const std::string line = fmt::format("  step {}: {}", shown + 1,
                                           steps[shown].sql.substr(0, steps[shown].sql.find('\n')));
      text += in_column_of(entry.actor,
                           tested.actors.empty() ? line : abridged(line, column_width - 4));
    }
    text += in_column_of(entry.actor, entry_text(entry));
  }
  return text + "\n";
}

}  // namespace

std::string trace_report(const Timeline& timeline, const Case& tested, const Script& script,
                         bool has_baseline) {
  return wrapped(
             "ask: the callback names a block. read: the stream pins it, and reads it unless it is "
             "cached. hand-over: "
             "read_stream_next_buffer() returns it. exhausted: that returns InvalidBuffer. visit: "
             "ReadBuffer() and the like. "
             "pins: those that the stream holds, of its strategy's limit. >>>: the first "
             "difference.",
             "") +
         (has_baseline ? "\nbaseline\n" : "\nwithout the stream\n") +
         side_text(timeline.legacy, tested, script) +
         (has_baseline ? "tested build\n" : "with the stream\n") +
         side_text(timeline.streamified, tested, script);
}

}  // namespace streamcheck
