#include <fmt/format.h>
#include <toml++/toml.h>

#include "framework/engine/judge/known_bug_triggers.h"
#include "framework/formats/case_file.h"
#include "framework/model/errors.h"
#include "framework/model/names.h"
#include "framework/schema/schema.h"

namespace streamcheck {
namespace {

const std::vector<std::string> top_keys{
    "format", "target", "seed",     "mutant",  "io_method", "eager", "sql",    "cached",   "steps",
    "faults", "events", "settings", "fixture", "finding",   "known", "actors", "schedule", "needs"};

[[noreturn]] void refuse(const toml::source_region& place, const std::string& problem,
                         const std::string& remedy) {
  throw CannotTest(fmt::format("{}:{}: {}", *place.path, place.begin.line, problem), remedy);
}

[[noreturn]] void refuse_value(const toml::node& node, std::string_view name,
                               std::string_view expectation) {
  refuse(node.source(), fmt::format("`{}` has a value that is not allowed", name),
         fmt::format("Make it {}.", expectation));
}

template <typename Type>
const auto& as(const toml::node& node, std::string_view name, std::string_view expectation) {
  if (!node.is<Type>()) refuse_value(node, name, expectation);
  return *node.as<Type>();
}

const toml::node& required(const toml::table& table, std::string_view name) {
  if (!table.contains(name)) {
    refuse(table.source(), fmt::format("`{}` is missing", name),
           "Add it as in docs/case-format.md, or get the file again if it was cut short.");
  }
  return *table.get(name);
}

std::string text(const toml::node& node, std::string_view name) {
  return as<std::string>(node, name, "text in quotes").get();
}

std::string required_text(const toml::table& table, std::string_view name) {
  return text(required(table, name), name);
}

bool optional_flag(const toml::table& table, std::string_view name) {
  return table.contains(name) && as<bool>(*table.get(name), name, "true or false").get();
}

void allow_only(const toml::table& table, const std::vector<std::string>& keys) {
  for (const auto& [key, node] : table) {
    if (std::ranges::count(keys, key.str()) > 0) continue;
    if (std::ranges::count(top_keys, key.str()) > 0)
      refuse(key.source(), fmt::format("`{}` is inside a table", key.str()),
             "Move it to a line of its own, above the first [table].");
    refuse(key.source(), fmt::format("unknown key `{}`", key.str()),
           keys.empty() ? "Remove it." : fmt::format("Use one of: {}.", fmt::join(keys, ", ")));
  }
}

std::optional<Value> to_value(const toml::node& node) {
  if (node.is_integer()) return node.as_integer()->get();
  if (node.is_boolean()) return node.as_boolean()->get();
  if (node.is_string()) return node.as_string()->get();
  if (!node.is_array()) return std::nullopt;
  Numbers numbers;
  for (const toml::node& element : *node.as_array()) {
    if (!element.is_integer()) return std::nullopt;
    numbers.push_back(element.as_integer()->get());
  }
  return numbers;
}

Value read_value(const toml::node& node, const Parameter& parameter) {
  // No parameter allows this word, so a value of a foreign type gets the parameter's own message.
  Value value = to_value(node).value_or(std::string(1, '\0'));
  if (const auto expectation = expectation_unmet(parameter, value)) {
    refuse_value(node, parameter.name, *expectation);
  }
  return value;
}

Values read_values(const toml::table& table, const Parameters& parameters,
                   std::vector<std::string> other_keys = {}) {
  Values values;
  for (const Parameter& parameter : parameters) {
    other_keys.push_back(parameter.name);
    if (const toml::node* node = table.get(parameter.name)) {
      values[parameter.name] = read_value(*node, parameter);
    }
  }
  allow_only(table, other_keys);
  return values;
}

const toml::table* optional_table(const toml::table& root, std::string_view name) {
  return root.contains(name) ? &as<toml::table>(*root.get(name), name, "a table") : nullptr;
}

Entries read_section(const toml::node& node, const Section& section) {
  const toml::array& array = as<toml::array>(node, section.name, "a list of tables");
  if (array.size() > section.limit) {
    refuse_value(node, section.name, fmt::format("at most {} entries long", section.limit));
  }
  Entries entries;
  for (const toml::node& element : array) {
    const toml::table& table = as<toml::table>(element, section.name, "a list of tables");
    const std::string kind = required_text(table, section.kind_key);
    const Action* action = find_named(section.actions, kind);
    if (action == nullptr) {
      refuse(element.source(),
             fmt::format("this target's {} include no \"{}\"", section.name, kind),
             fmt::format("Use one of: {}.", joined_names(section.actions)));
    }
    entries.push_back(
        {kind, with_defaults(action->parameters,
                             read_values(table, action->parameters, {section.kind_key}))});
  }
  return entries;
}

Release read_release(const toml::node& node, std::string_view name) {
  const std::optional<Release> release = parse_release(text(node, name));
  if (!release) refuse_value(node, name, "a release number such as \"18.6\"");
  return *release;
}

KnownBug read_known(const toml::table& table) {
  allow_only(table, {"cause", "signatures", "since", "fixed_in", "open_elsewhere", "needs_baseline",
                     "needs_assertions", "when"});
  KnownBug known;
  known.cause = required_text(table, "cause");
  known.since = read_release(required(table, "since"), "since");
  for (const auto& node : as<toml::array>(required(table, "signatures"), "signatures", "a list")) {
    known.signatures.push_back(text(node, "signatures"));
  }
  for (const auto& node : as<toml::array>(required(table, "fixed_in"), "fixed_in", "a list")) {
    known.fixed_in.push_back(read_release(node, "fixed_in"));
  }
  known.open_elsewhere = optional_flag(table, "open_elsewhere");
  known.needs_baseline = optional_flag(table, "needs_baseline");
  known.needs_assertions = optional_flag(table, "needs_assertions");
  if (const toml::node* node = table.get("when")) {
    known.when = text(*node, "when");
    if (find_named(all_known_bug_triggers(), known.when) == nullptr)
      refuse_value(*node, "when", "one of " + joined_names(all_known_bug_triggers()));
  }
  if (known.signatures.empty())
    refuse_value(required(table, "signatures"), "signatures", "a list of at least one");
  return known;
}

Failure read_failure(const toml::table& table) {
  allow_only(table, {"property", "signature", "message"});
  return {required_text(table, "property"), required_text(table, "signature"),
          required_text(table, "message")};
}

BuildName read_build(const toml::node& node, std::string_view name) {
  const toml::table& table = as<toml::table>(node, name, "a table");
  allow_only(table, {"version", "path", "build_id"});
  return {required_text(table, "version"), required_text(table, "path"),
          required_text(table, "build_id")};
}

CaseNeeds read_needs(const toml::table& table) {
  allow_only(table, {"server", "baseline", "assertions", "extensions", "set"});
  CaseNeeds needs{.server = read_build(required(table, "server"), "server"),
                  .assertions = optional_flag(table, "assertions")};
  if (const toml::node* node = table.get("baseline"))
    needs.baseline = read_build(*node, "baseline");
  if (const toml::node* list = table.get("extensions")) {
    for (const auto& node : as<toml::array>(*list, "extensions", "a list"))
      needs.extensions.push_back(text(node, "extensions"));
  }
  if (const toml::table* settings = optional_table(table, "set")) {
    for (const auto& [name, node] : *settings)
      needs.settings[std::string(name.str())] = text(node, "set");
  }
  return needs;
}

void check_format(const toml::table& root) {
  const toml::node& node = required(root, "format");
  const Number format = as<Number>(node, "format", "a whole number").get();
  if (format < 1) refuse_value(node, "format", fmt::format("1 to {}", case_format));
  if (format > case_format) {
    refuse(node.source(),
           fmt::format("this is format {}, and the newest known here is {}", format, case_format),
           "Update streamcheck.");
  }
}

Case read_header(const toml::table& root) {
  allow_only(root, top_keys);
  Case tested;
  tested.target = required_text(root, "target");
  if (const toml::node* node = root.get("sql")) tested.sql = text(*node, "sql");
  if (const toml::node* node = root.get("mutant")) tested.mutant = text(*node, "mutant");
  if (const toml::node* node = root.get("seed")) {
    tested.seed = as<Number>(*node, "seed", "a whole number").get();
  }
  tested.eager = optional_flag(root, "eager");
  if (const toml::node* node = root.get("io_method")) {
    tested.io_method = std::get<std::string>(read_value(*node, choice("io_method", io_methods)));
  }
  return tested;
}

// Gives where the string or comment that starts here ends.
std::size_t end_of_text_at(std::string_view text, std::size_t start) {
  if (text[start] == '#') return std::min(text.find('\n', start), text.size());
  const std::string triple(3, text[start]);
  const std::string_view quote = text.substr(start, text.substr(start).starts_with(triple) ? 3 : 1);
  std::size_t at = start + quote.size();
  while (at < text.size() && !text.substr(at).starts_with(quote))
    at += text[at] == '\\' && quote.front() == '"' ? 2 : 1;
  // Up to two quotes before the closing three are part of the string.
  if (quote.size() == 3) return std::min(text.find_first_not_of(quote.front(), at), text.size());
  return std::min(at + 1, text.size());
}

// toml++ recurses once for each part of a dotted key, and sets no limit. No value of ours has a dot
// outside a string.
void refuse_endless_keys(std::string_view text, const std::filesystem::path& file) {
  constexpr int max_dots = 1000;
  int dots = 0;
  for (std::size_t at = 0; at < text.size();) {
    if (text[at] == '.' && ++dots > max_dots) {
      throw CannotTest(fmt::format("{}:{}: the file's keys have more than {} dots", file.string(),
                                   1 + std::ranges::count(text.substr(0, at), '\n'), max_dots),
                       "Check that it is the right file.");
    }
    at = text[at] == '#' || text[at] == '"' || text[at] == '\'' ? end_of_text_at(text, at) : at + 1;
  }
}

toml::table parse_toml(const std::string& text, const std::filesystem::path& file) {
  refuse_endless_keys(text, file);
  try {
    return toml::parse(text, file.string());
  } catch (const toml::parse_error& error) {
    refuse(error.source(), fmt::format("not valid TOML: {}", error.description()),
           "Correct the line, and save the file as UTF-8.");
  }
}

const Target& look_up(const toml::table& root, const Case& tested, const TargetLookup& target_of) {
  try {
    return target_of(tested);
  } catch (const CannotTest& error) {
    refuse(root.get("target")->source(), "this case cannot be run here:", error.what());
  }
}

}  // namespace

SavedCase parse_case(const std::string& text, const std::filesystem::path& file,
                     const TargetLookup& target_of) {
  const toml::table root = parse_toml(text, file);
  check_format(root);
  SavedCase saved{.tested = read_header(root), .file = file};
  Case& tested = saved.tested;
  const Target& target = look_up(root, tested, target_of);
  tested.target = target.name;
  tested.sql = target.sql;
  const Schema schema = schema_of(target);

  // Written after the rest of the case, so a file that lacks it has been cut short.
  const auto& fixture = as<toml::table>(required(root, "fixture"), "fixture", "a table");
  tested.fixture = with_defaults(schema.fixture, read_values(fixture, schema.fixture));
  if (const toml::table* table = optional_table(root, "settings")) {
    tested.settings = read_values(*table, schema.settings);
  }
  for (const Section* section : schema.sections()) {
    if (const toml::node* node = root.get(section->name)) {
      tested.*section->entries = read_section(*node, *section);
    }
  }
  if (const toml::table* table = optional_table(root, "finding"))
    saved.failure = read_failure(*table);
  if (const toml::table* table = optional_table(root, "known")) saved.known = read_known(*table);
  if (const toml::table* table = optional_table(root, "needs")) saved.needs = read_needs(*table);
  return saved;
}

}  // namespace streamcheck
