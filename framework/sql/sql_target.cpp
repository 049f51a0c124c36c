#include "framework/sql/sql_target.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "framework/model/names.h"
#include "framework/schema/schema.h"
#include "framework/sql/lexer.h"
#include "framework/sql/quoting.h"
#include "framework/sql/target_file.h"
#include "framework/system/unicode.h"

namespace streamcheck::sql {
namespace {

std::string safe_name(const std::string& file) {
  constexpr std::size_t max_bytes = 100;
  std::string name = valid_utf8(std::filesystem::path(file).stem().string().substr(0, max_bytes));
  const auto is_unsafe = [](unsigned char character) {
    return character < 0x80 && std::isalnum(character) == 0 && character != '_';
  };
  std::ranges::replace_if(name, is_unsafe, '-');
  return name + ".sql";
}

// As in psql, a variable that is not declared stays as it is, since it may be an array slice.
std::string with_values(const std::string& text, const Values& values) {
  std::string result;
  for (const Token& token : tokens_of(text)) {
    const char quote =
        token.text.back() == '\'' || token.text.back() == '"' ? token.text.back() : '\0';
    const auto found =
        token.kind != TokenKind::variable
            ? values.end()
            : values.find(std::string(quote != '\0' ? token.text.substr(2, token.text.size() - 3)
                                                    : token.text.substr(1)));
    if (found == values.end()) {
      result += token.text;
      continue;
    }
    const std::string value = setting_text(found->second);
    // A minus before a negative value would start a comment.
    if (result.ends_with('-')) result += ' ';
    result += quote == '\'' ? quote_literal(value) : quote == '"' ? quote_name(value) : value;
  }
  return result;
}

Statements statements_of(const Part& part, const std::string& label, const Case& tested,
                         bool with_own_event) {
  // What an event does to a result depends on where it falls, so like a statistic that result is
  // compared only between runs that had the same events.
  const Compare compare = part.options.contains("unordered")
                              ? (with_own_event ? Compare::ignored : Compare::unordered)
                          : with_own_event ? Compare::physical
                                           : Compare::exact;
  Statements statements;
  for (const Source& source : part.statements) {
    statements.push_back({.sql = with_values(source.text, tested.fixture),
                          .label = fmt::format("{}-{}", label, statements.size() + 1),
                          .compare = compare,
                          .origin = source.origin});
  }
  return statements;
}

bool writes(const TargetFile& file, const std::string& actor) {
  const Part* part = find_named(file.actors, actor);
  return part != nullptr ? !part->options.contains("read-only")
                         : find_named(file.events, actor) != nullptr;
}

Script script_of(const TargetFile& file, const Case& tested) {
  const bool with_own_event =
      std::ranges::any_of(
          tested.events,
          [&](const Entry& event) { return find_named(file.events, event.kind) != nullptr; }) ||
      std::ranges::any_of(tested.actors,
                          [&](const Entry& actor) { return writes(file, actor.kind); });
  Script script{
      .setup = statements_of(file.setup, "setup", tested, with_own_event),
      .steps = statements_of(file.operation, "operation", tested, with_own_event),
      .observations = statements_of(file.observe, "observe", tested, with_own_event),
      .effect = file.operation.options.contains("compare-pages") ? Effect::writes : Effect::changes,
      .may_fail = true,
      .is_recorded = !file.recorded_from.empty()};
  if (script.is_recorded) {
    // The target's own lines are in no file that the user has.
    for (Statement& observation : script.observations) observation.origin.clear();
    script.steps.back().origin = file.recorded_from;
  }
  for (Statement query : statements_of(file.expect, "expect", tested, with_own_event)) {
    query.compare = Compare::ignored;
    query.expected = Rows{"t"};
    script.observations.push_back(std::move(query));
  }
  if (file.operation.options.contains("read-only")) {
    if (std::ranges::none_of(file.operation.statements, changes_the_session))
      script.effect = Effect::none;
    script.steps.insert(
        script.steps.begin(),
        {.sql = "BEGIN READ ONLY", .label = "begin", .origin = file.operation.origin});
  } else {
    script.skips_pinned_pages_of = file.relations;
  }
  return script;
}

EventKind event_of(const Part& part) {
  const auto sql = [part](const Case& tested, const Values& /*address*/) {
    std::string text;
    for (const Source& source : part.statements)
      text += terminated(with_values(source.text, tested.fixture));
    return text;
  };
  return {.name = part.name,
          .races = part.options.contains("races"),
          .sql = sql,
          .origin = part.origin};
}

ActorKind actor_of(const Part& part) {
  const bool only_reads = part.options.contains("read-only");
  const auto steps = [part, only_reads](const Case& tested, const Values& /*values*/) {
    Statements statements = statements_of(part, "statement", tested, false);
    if (only_reads)
      return Statements{{.sql = "BEGIN READ ONLY", .label = "begin", .origin = part.origin}} +
             statements;
    for (Statement& statement : statements) statement.compare = Compare::ignored;
    return statements;
  };
  return {.name = part.name,
          .role = only_reads ? Role::reads : Role::writes,
          .steps = steps,
          .races = part.options.contains("races")};
}

Case largest_case(const Parameters& parameters) {
  Case example;
  for (const Parameter& parameter : parameters) {
    if (parameter.options.empty()) example.fixture[parameter.name] = parameter.max;
  }
  return example;
}

}  // namespace

Target target_from_sql(const std::string& text, const std::string& file) {
  const TargetFile parsed = parse_target_file(text, file);
  Target target{.name = safe_name(file),
                .summary = "written in SQL",
                .sql = parsed.text,
                .relations = parsed.relations,
                .fixture = parsed.parameters,
                .script = [parsed](const Case& tested) { return script_of(parsed, tested); },
                .example = [parameters = parsed.parameters](
                               Number /*scale*/) { return largest_case(parameters); }};
  for (const Parameter& parameter : parsed.parameters)
    target.fixed_in_openings.insert(parameter.name);
  target.settings = parsed.settings;
  target.is_not_in_baseline = parsed.operation.options.contains("not-in-baseline");
  target.is_recorded = !parsed.recorded_from.empty();
  // The tables as the test has them.
  if (target.is_recorded) target.rare_cases = {{}};
  for (const Part& event : parsed.events) target.events.push_back(event_of(event));
  for (const Part& actor : parsed.actors) target.actors.push_back(actor_of(actor));
  return target;
}

}  // namespace streamcheck::sql
