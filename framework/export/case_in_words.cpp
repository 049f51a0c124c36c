#include "framework/export/case_in_words.h"

#include <fmt/format.h>

#include <regex>
#include <sstream>

#include "framework/export/helper_functions.h"
#include "framework/model/cases/fixed_settings.h"
#include "framework/model/names.h"
#include "framework/report/text.h"
#include "framework/schema/actors.h"
#include "framework/schema/fault_words.h"
#include "framework/schema/schedule.h"
#include "framework/schema/settings.h"
#include "framework/sql/lexer.h"
#include "framework/system/unicode.h"

namespace streamcheck {
namespace {

std::string paragraph(const std::string& text) {
  return "\n" + wrapped(text, "", mail_columns);
}

// Other white space may be a part of a string, and stays.
std::string indented(const std::string& sql) {
  std::string text;
  std::istringstream lines(sql);
  lines >> std::ws;
  for (std::string line; std::getline(lines, line);)
    text += (line.empty() ? "" : "    ") + line + "\n";
  return text;
}

// A test's set-up may load thousands of rows, which the exported test has and a mail cannot.
std::string listing(const std::string& heading, const Statements& statements,
                    const std::string& message = "") {
  constexpr std::size_t most_bytes = 900;
  constexpr std::size_t at_each_end = 12;
  if (statements.empty()) return "";
  std::string text = paragraph(heading) + "\n";
  for (std::size_t index = 0; index < statements.size(); ++index) {
    if (index == at_each_end && statements.size() > 3 * at_each_end) {
      text += fmt::format("    -- {} more statements\n", statements.size() - 2 * at_each_end);
      index = statements.size() - at_each_end;
    }
    const Statement& statement = statements[index];
    std::string sql = abridged(sql::terminated(statement.sql), most_bytes);
    if (statement.session != Session::under_test) sql.insert(0, "/* in another session */ ");
    const std::string name =
        statement.origin.empty() ? "`" + statement.label + "`" : statement.origin;
    if (message.find(name + " ") != std::string::npos) sql.insert(0, "-- " + name + "\n");
    text += indented(sql);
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

std::string disturbances_of(const Case& tested, const Target& target, const Script& script) {
  std::string text;
  for (const Entry& fault : tested.faults)
    text += paragraph("This fault is injected: " + fault_in_words(fault) + ".");
  for (const Entry& event : tested.events) text += paragraph(event_in_words(event, tested, target));
  for (std::size_t index = 0; index < script.actors.size(); ++index) {
    text += listing(
        fmt::format("Meanwhile {} runs:", name_of_actor(tested, static_cast<int>(index) + 1)),
        script.actors[index].steps);
  }
  if (!tested.schedule.empty())
    text += paragraph("One session runs at a time: " + describe_schedule(tested, target.relations) +
                      ".");
  if (tested.eager)
    text += paragraph("The stream calls its callback as far ahead as its settings allow.");
  if (is_on(tested, "flushes_caches"))
    text += paragraph("The backend's catalog caches are flushed while the stream is open.");
  if (!tested.mutant.empty())
    text += paragraph("The seeded bug " + tested.mutant + " is switched on.");
  return text;
}

std::string settings_of(const Case& tested, const Target& target) {
  Settings settings = settings_among(tested, server_settings(target) + session_settings(target));
  settings.emplace("shared_buffers", pool_settings.at("shared_buffers"));
  settings["io_method"] = tested.io_method;
  if (tested.io_method != "worker")
    std::erase_if(settings, [](const auto& each) { return each.first.starts_with("io_worker"); });
  for (const auto& [name, value] : target.settings) settings[name] = value;
  std::vector<std::string> assignments;
  for (const auto& [name, value] : settings)
    assignments.push_back(fmt::format("{}={}", name, value.empty() ? "''" : value));
  return fmt::format("{}", fmt::join(assignments, ", "));
}

std::string cache_of(const Case& tested, const Target& target) {
  std::string text =
      fmt::format("Evict {} from the buffer pool, as pg_buffercache_evict_relation() does",
                  std::regex_replace(fmt::format("{}", fmt::join(target.relations, ", ")),
                                     std::regex("([^ ]+):toast"), "the TOAST table of $1"));
  for (const Entry& range : tested.cached) {
    const Number first = range.values.number("first");
    const Number stride = range.values.number("stride");
    const Number last = first + (range.values.number("count") - 1) * stride;
    text += fmt::format("{} {} of {}{}", &range == tested.cached.data() ? ", all but" : " and",
                        first == last ? fmt::format("block {}", first)
                                      : fmt::format("blocks {} to {}", first, last),
                        range.kind,
                        stride > 1 && last > first ? fmt::format(" in steps of {}", stride) : "");
  }
  return text;
}

}  // namespace

Recipe case_in_words(const Case& tested, const Target& target, const Failure& failure) {
  const Script script = script_with_actors(tested, target);
  Statements checks = script.observations + script.observations_after_error;
  std::erase_if(checks, [&](const Statement& check) {
    return failure.signature.find(check.label, failure.signature.rfind('/')) == std::string::npos;
  });
  checks.resize(std::min<std::size_t>(checks.size(), 1));
  const bool is_enlarged = target.is_recorded && tested.fixture.number_or("more_rows", 0) > 0;
  const std::string text =
      (is_enlarged ? paragraph("The regression test has fewer rows. Here vary_table() adds some.")
                   : "") +
      listing(fmt::format("On a server with {}, set up:", settings_of(tested, target)),
              script.setup) +
      listing(cache_of(tested, target) + ". Then run:", script.steps, failure.message) +
      disturbances_of(tested, target, script) +
      listing("This shows it afterwards:", checks, failure.message);
  std::string all_sql;
  for (const Statement& statement : script.setup + script.steps + checks)
    all_sql += " " + statement.sql;
  const HelperFunctions helpers = helper_functions_of(all_sql, target);
  if (!helpers.names_in_c.empty()) {
    return {text + paragraph(fmt::format(
                       "This cannot be run without streamcheck, which supplies {} in C.",
                       fmt::join(helpers.names_in_c, ", "))),
            true};
  }
  Recipe recipe{text};
  for (const std::string& definition : helpers.definitions)
    recipe.definitions.push_back(indented(definition + ";"));
  return recipe;
}

}  // namespace streamcheck
