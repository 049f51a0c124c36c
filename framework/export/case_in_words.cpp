#include "framework/export/case_in_words.h"

#include <fmt/format.h>

#include "framework/model/names.h"
#include "framework/report/text.h"
#include "framework/schema/fault_words.h"
#include "framework/schema/schedule.h"
#include "framework/schema/settings.h"

namespace streamcheck {
namespace {

std::string paragraph(const std::string& text) {
  return "\n" + wrapped(text, "", mail_columns);
}

std::string listing(const std::string& heading, const Statements& statements) {
  if (statements.empty()) return "";
  std::string text = paragraph(heading) + "\n";
  for (const Statement& statement : statements) {
    const char* session =
        statement.session == Session::under_test ? "" : "/* in another session */ ";
    text += fmt::format("    {}{};\n", session, statement.sql);
  }
  return text;
}

std::string event_in_words(const Entry& event, const Case& tested, const Target& target) {
  const std::map<std::string, std::string> effects{
      {"cancel", "the statement is cancelled"},
      {"evict", "the relation's unpinned buffers are evicted"},
      {"failsafe", "the wraparound failsafe becomes due"},
      {"stall", "the backend sleeps for 25 ms"},
      {"end-stream", "the stream gives InvalidBuffer instead"}};
  const EventKind* kind = find_named(target.events, event.kind);
  return fmt::format(
      "At visit {} of {}, {}.", event.values.number("attempt"), block_named_by(event.values),
      kind != nullptr && kind->sql ? "another session runs: " + kind->sql(tested, event.values)
                                   : effects.at(event.kind));
}

std::string circumstances_of(const Execution& execution, const Target& target) {
  const Case& tested = execution.tested;
  std::string text;
  for (const Entry& fault : tested.faults)
    text += paragraph("Injected: " + fault_in_words(fault) + ".");
  for (const Entry& event : tested.events) text += paragraph(event_in_words(event, tested, target));
  for (std::size_t index = 0; index < execution.script.actors.size(); ++index) {
    text += listing(fmt::format("In a session of its own, {} has these statements:",
                                name_of_actor(tested, static_cast<int>(index) + 1)),
                    execution.script.actors[index].steps);
  }
  if (!tested.schedule.empty())
    text += paragraph(
        "One session runs at a time: " + describe_schedule(tested, execution.relations) + ".");
  if (tested.eager)
    text += paragraph("The stream calls its callback as far ahead as its settings allow.");
  if (is_on(tested, "flushes_caches"))
    text += paragraph("The backend's catalog caches are flushed while the stream is open.");
  if (execution.sides.streamified_by == StreamifiedBy::bundled)
    text +=
        paragraph("The path is streamed by streamcheck's own implementation, not the server's.");
  if (!tested.mutant.empty())
    text += paragraph("The seeded bug " + tested.mutant + " is switched on.");
  return text;
}

}  // namespace

std::string case_in_words(const Execution& execution, const Target& target, const Failure& failure,
                          const StockServer& server) {
  std::vector<std::string> settings;
  for (const Settings& some : {server.start_settings, server.settings_before_steps}) {
    for (const auto& [name, value] : some) settings.push_back(fmt::format("{}={}", name, value));
  }
  std::string cache = "No block of the relations is cached";
  for (const Entry& range : execution.tested.cached) {
    cache += fmt::format("{} {} of {} from block {} on, {} apart",
                         &range == execution.tested.cached.data() ? ", except up to" : ", and",
                         range.values.number("count"), range.kind, range.values.number("first"),
                         range.values.number("stride"));
  }
  return wrapped(fmt::format("On PostgreSQL {}, with {}.", server.build.text(),
                             fmt::join(settings, ", ")),
                 "", mail_columns) +
         listing("Set-up:", execution.script.setup) +
         listing(cache + ". Then run:", execution.script.steps) +
         circumstances_of(execution, target) + paragraph("Result: " + failure.message + ".");
}

}  // namespace streamcheck
