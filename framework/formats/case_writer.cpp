// toml++ would sort the keys and drop the comments, so it only quotes text here.

#include <fmt/format.h>
#include <toml++/toml.h>

#include <sstream>

#include "framework/formats/case_file.h"
#include "framework/model/names.h"
#include "framework/schema/address.h"
#include "framework/schema/schedule.h"
#include "framework/schema/schema.h"
#include "framework/system/unicode.h"

namespace streamcheck {
namespace {

std::string toml_text(const std::string& text) {
  std::ostringstream stream;
  stream << toml::toml_formatter(
      toml::value(valid_utf8(text)),
      toml::format_flags::allow_multi_line_strings | toml::format_flags::allow_unicode_strings);
  std::string quoted = stream.str();
  // A reader drops a newline that follows the opening quotes, and toml++ does not allow for that.
  if (text.starts_with('\n')) quoted.insert(quoted.find('\n'), "\n");
  return quoted;
}

std::string toml_value(const Value& value) {
  if (const auto* word = std::get_if<std::string>(&value)) return toml_text(*word);
  if (const auto* list = std::get_if<Numbers>(&value)) {
    return fmt::format("[{}]", fmt::join(*list, ", "));
  }
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  return std::to_string(std::get<Number>(value));
}

std::vector<std::string> assignments(const Values& values, const Parameters& parameters,
                                     bool with_simplest) {
  std::vector<std::string> lines;
  for (const Parameter& parameter : parameters) {
    const auto found = values.find(parameter.name);
    const bool needs_no_mention = !with_simplest || !parameter.is_always_written;
    if (found == values.end() || (needs_no_mention && found->second == parameter.simplest))
      continue;
    lines.push_back(parameter.name + " = " + toml_value(found->second));
  }
  return lines;
}

std::string inline_table(const std::vector<std::string>& assigned) {
  return assigned.empty() ? "{}" : fmt::format("{{ {} }}", fmt::join(assigned, ", "));
}

std::string format_section(const Entries& entries, const Section& section) {
  if (entries.empty()) return "";
  std::string text = "\n" + section.name + " = [\n";
  for (const Entry& entry : entries) {
    const std::vector<std::string> kind{section.kind_key + " = " + toml_text(entry.kind)};
    const Parameters& parameters = find_named(section.actions, entry.kind)->parameters;
    text += "  " + inline_table(kind + assignments(entry.values, parameters, true)) + ",\n";
  }
  return text + "]\n";
}

std::string format_table(const std::string& header, const std::vector<std::string>& lines) {
  std::string text = "\n" + header + "\n";
  for (const std::string& line : lines) text += line + "\n";
  return text;
}

std::string format_known(const KnownBug& known) {
  std::vector<std::string> signatures;
  std::vector<std::string> fixes;
  for (const std::string& signature : known.signatures) signatures.push_back(toml_text(signature));
  for (const Release& fix : known.fixed_in) fixes.push_back(toml_text(fix.text()));
  return format_table("[known]", {"cause = " + toml_text(known.cause),
                                  fmt::format("signatures = [{}]", fmt::join(signatures, ", ")),
                                  "since = " + toml_text(known.since.text()),
                                  fmt::format("fixed_in = [{}]", fmt::join(fixes, ", ")),
                                  fmt::format("needs_baseline = {}", known.needs_baseline),
                                  fmt::format("needs_assertions = {}", known.needs_assertions)}) +
         (known.open_elsewhere ? "open_elsewhere = true\n" : "") +
         (known.when.empty() ? "" : "when = " + toml_text(known.when) + "\n");
}

std::string format_build(const BuildName& build) {
  return inline_table({"version = " + toml_text(build.version), "path = " + toml_text(build.path),
                       "build_id = " + toml_text(build.id)});
}

std::string format_needs(const CaseNeeds& needs) {
  std::vector<std::string> lines{"server = " + format_build(needs.server)};
  if (needs.baseline) lines.push_back("baseline = " + format_build(*needs.baseline));
  if (needs.assertions) lines.emplace_back("assertions = true");
  std::vector<std::string> extensions;
  for (const std::string& name : needs.extensions) extensions.push_back(toml_text(name));
  if (!extensions.empty())
    lines.push_back(fmt::format("extensions = [{}]", fmt::join(extensions, ", ")));
  std::vector<std::string> settings;
  for (const auto& [name, value] : needs.settings)
    settings.push_back(toml_text(name) + " = " + toml_text(value));
  if (!settings.empty()) lines.push_back("set = " + inline_table(settings));
  return format_table("[needs]", lines);
}

Number format_of(const SavedCase& saved) {
  const Case& tested = saved.tested;
  if (!std::ranges::all_of(tested.faults, is_of_a_read) || has_kind(tested.schedule, "staged") ||
      has_faults_in_try(2, tested) || (saved.needs && !saved.needs->settings.empty()))
    return 4;
  if (saved.needs) return 3;
  return tested.actors.empty() && tested.schedule.empty() ? 1 : 2;
}

}  // namespace

std::string format_case(const SavedCase& saved, const Target& target) {
  const Case& tested = saved.tested;
  const Schema schema = schema_of(target);
  std::string text = fmt::format(
      "# Run this case with: streamcheck replay FILE\n"
      "format = {}\ntarget = {}\nseed = {}  # where it came from; replay does not use it\n"
      "io_method = {}\n",
      format_of(saved), toml_text(tested.target), tested.seed, toml_text(tested.io_method));
  if (!tested.mutant.empty()) text += "mutant = " + toml_text(tested.mutant) + "\n";
  if (tested.eager) text += "eager = true\n";
  if (!tested.sql.empty()) text += "sql = " + toml_text(tested.sql) + "\n";
  for (const Section* section : schema.sections()) {
    text += format_section(tested.*section->entries, *section);
  }
  // Inline and last, the fixture is missing or unclosed in any file that has lost a part of the
  // case.
  text += "\n";
  if (!tested.settings.empty()) {
    text += "settings = " + inline_table(assignments(tested.settings, schema.settings, true)) +
            "  # in PostgreSQL's own units\n";
  }
  text += "fixture = " + inline_table(assignments(tested.fixture, schema.fixture, true)) + "\n";
  if (const auto& failure = saved.failure) {
    text += format_table("[finding]", {"property = " + toml_text(failure->property),
                                       "signature = " + toml_text(failure->signature),
                                       "message = " + toml_text(failure->message)});
  }
  if (saved.needs) text += format_needs(*saved.needs);
  return saved.known ? text + format_known(*saved.known) : text;
}

std::string describe_fixture(const Case& tested, const Target& target) {
  return fmt::format("{}", fmt::join(assignments(tested.fixture, target.fixture, true), ", "));
}

std::string describe_case(const Case& tested, const Target& target) {
  constexpr std::size_t max_entry_length = 90;
  constexpr std::size_t max_length = 400;
  const Schema schema = schema_of(target);
  std::vector<std::string> parts = assignments(tested.fixture, schema.fixture, false);
  for (const Section* section : schema.sections()) {
    if (section == &schema.schedule) continue;
    for (const Entry& entry : tested.*section->entries) {
      const auto values =
          assignments(entry.values, find_named(section->actions, entry.kind)->parameters, false);
      const std::string name = (section == &schema.cached   ? "cached "
                                : section == &schema.actors ? "a session that runs "
                                                            : "") +
                               entry.kind;
      parts.push_back(
          values.empty()
              ? name
              : abridged(fmt::format("{}({})", name, fmt::join(values, ", ")), max_entry_length));
    }
  }
  if (tested.eager) parts.emplace_back("the furthest look-ahead");
  if (parts.empty()) parts.emplace_back("every parameter at its least");
  const auto settings = assignments(tested.settings, schema.settings, true);
  return abridged(fmt::format("{}", fmt::join(parts, ", ")), max_length) +
         (settings.empty() ? "" : fmt::format("  ({})", fmt::join(settings, ", "))) +
         (tested.schedule.empty()
              ? ""
              : ". The sessions take turns: " + describe_schedule(tested, target.relations));
}

}  // namespace streamcheck
