#include "properties/observations/differences.h"

#include <fmt/core.h>

#include <sstream>
#include <unordered_map>

#include "framework/system/unicode.h"
#include "properties/evidence/comparison.h"

namespace streamcheck::properties {
namespace {

// A part that is missing has no value.
using PartValue = std::optional<std::string>;

struct Parts {
  explicit Parts(const Observation& observation) {
    for (const std::string& part : observation.parts) {
      const std::size_t tab = observation.has_rows ? std::string::npos : part.find('\t');
      const std::string key =
          observation.has_rows ? fmt::format("row {}", keys.size() + 1) : part.substr(0, tab);
      const bool has_value = observation.has_rows || tab != std::string::npos;
      if (values.emplace(key, has_value ? part.substr(tab + 1) : "").second) keys.push_back(key);
    }
  }

  [[nodiscard]] PartValue at(const std::string& key) const {
    const auto found = values.find(key);
    return found != values.end() ? PartValue(found->second) : std::nullopt;
  }

  Rows keys;
  std::unordered_map<std::string, std::string> values;
};

bool agree(Agreement agreement, const PartValue& wanted, const PartValue& actual) {
  if (wanted == actual) return true;
  if (agreement == Agreement::subset) return !actual;
  if (!wanted || !actual) return agreement != Agreement::equal;
  return (agreement == Agreement::at_most && std::stoll(*actual) <= std::stoll(*wanted)) ||
         (agreement == Agreement::at_most_one_more &&
          std::stoll(*actual) <= std::stoll(*wanted) + 1);
}

Rows cells_of(const std::string& value, char separator) {
  std::istringstream stream(value);
  Rows cells;
  for (std::string cell; std::getline(stream, cell, separator);) cells.push_back(cell);
  return cells;
}

std::string shown(const std::string& value) {
  constexpr std::size_t max_length = 160;
  return "`" + abridged(value, max_length) + "`";
}

class Comparison {
 public:
  Comparison(const Observation& wanted, const Observation& actual)
      : observation_(wanted), wanted_(wanted), actual_(actual) {}

  void add_control(ControlKind kind, const Observation& control) {
    const Steadiness steadiness = observation_.steadiness;
    if (kind == ControlKind::streamified_again) {
      if (steadiness == Steadiness::of_a_leak) again_.emplace(control);
    } else if (kind == ControlKind::again || steadiness == Steadiness::of_work ||
               (kind == ControlKind::other_cache && steadiness != Steadiness::of_a_result)) {
      controls_.emplace_back(control);
    }
  }

  // Says how the first part differs that holds still in the controls.
  std::optional<std::string> first_difference() {
    for (const Parts* side : {&wanted_, &actual_}) {
      for (const std::string& key : side->keys) {
        if ((side == &actual_ && wanted_.at(key)) ||
            agree(observation_.agreement, wanted_.at(key), actual_.at(key)))
          continue;
        if (auto how = steady_difference_at(key)) return how;
        has_noise = true;
      }
    }
    return {};
  }

  bool has_noise = false;

 private:
  [[nodiscard]] std::string described(const std::string& key, const PartValue& wanted,
                                      const PartValue& actual) const {
    if (wanted && actual) {
      return fmt::format("{} is {} instead of {}", observation_.has_texts ? "one" : key,
                         shown(*actual), shown(*wanted));
    }
    return (observation_.has_texts ? shown(wanted ? *wanted : *actual) : key) +
           (wanted ? " is missing" : " is new");
  }

  std::optional<std::string> steady_difference_at(const std::string& key) {
    const PartValue wanted = wanted_.at(key);
    const PartValue actual = actual_.at(key);
    const auto is_met_by = [&](const Parts& control) {
      return agree(observation_.agreement, control.at(key), actual);
    };
    if ((again_ && agree(observation_.agreement, wanted, again_->at(key))) ||
        std::ranges::any_of(controls_, is_met_by))
      return {};
    const std::string whole = described(key, wanted, actual);
    if (observation_.agreement != Agreement::equal) return whole;
    if (!wanted || !actual) {
      const auto has_moved = [&](const Parts& control) { return control.at(key) != wanted; };
      return std::ranges::any_of(controls_, has_moved) ? std::nullopt : std::optional(whole);
    }

    const char separator = observation_.has_rows ? '|' : ' ';
    const Rows wanted_cells = cells_of(*wanted, separator);
    const Rows actual_cells = cells_of(*actual, separator);
    std::set<std::size_t> moving;
    for (const Parts& control : controls_) {
      const Rows cells = cells_of(control.at(key).value_or(""), separator);
      if (cells.size() != wanted_cells.size()) return {};
      for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        if (cells[cell] != wanted_cells[cell]) moving.insert(cell);
      }
    }
    if (wanted_cells.size() != actual_cells.size()) return whole;
    for (std::size_t cell = 0; cell < wanted_cells.size(); ++cell) {
      if (wanted_cells[cell] == actual_cells[cell] || moving.contains(cell)) continue;
      if (wanted_cells.size() != page_words) return whole;
      return fmt::format("{} has the word {} instead of {} at byte {}", key, actual_cells[cell],
                         wanted_cells[cell], cell * sizeof(std::uint32_t));
    }
    return {};
  }

  const Observation& observation_;
  Parts wanted_;
  Parts actual_;
  std::vector<Parts> controls_;
  std::optional<Parts> again_;
};

Violation violation_for(const Observation& wanted, const Observation& actual,
                        const std::string& sides, std::string how, bool has_noise) {
  if (wanted.ending != actual.ending) {
    how = fmt::format("it {}, where before it {}", actual.ending, wanted.ending);
  } else if (wanted.has_rows && !has_noise) {
    how = rows_differ(Compare::exact, wanted.parts, actual.parts).value();
  }
  Violation violation = violation_of_rows(
      wanted.label, fmt::format("{} is not the same {}: {}", wanted.what, sides, how), wanted.step,
      Compare::exact, {actual.parts});
  violation.is_a_difference = true;
  return violation;
}

}  // namespace

Verdict differences(const Execution& execution, Observer observe, Scope scope,
                    const NamedRun& wanted, const NamedRun& actual) {
  const Observations of_actual = observe(execution, actual.run, scope);
  scope.is_legacy = true;
  const Observations of_wanted = observe(execution, wanted.run, scope);
  std::vector<Observations> of_controls;
  Verdict verdict = held();
  // After a step that has failed on one side, the two lists no longer run alongside.
  for (std::size_t index = 0; index < std::min(of_wanted.size(), of_actual.size()) &&
                              of_wanted[index].label == of_actual[index].label;
       ++index) {
    if (of_wanted[index].parts == of_actual[index].parts) continue;
    Comparison comparison(of_wanted[index], of_actual[index]);
    for (std::size_t number = 0; number < execution.controls.size(); ++number) {
      const ControlRun& control = *execution.controls[number];
      if (number == of_controls.size())
        of_controls.push_back(observe(execution, control.run, scope));
      if (index < of_controls[number].size())
        comparison.add_control(control.kind, of_controls[number][index]);
    }
    const std::optional<std::string> how = comparison.first_difference();
    if (comparison.has_noise) verdict.noise.insert(of_wanted[index].label);
    if (!how) continue;
    verdict +=
        violated(violation_for(of_wanted[index], of_actual[index],
                               actual.name + " as " + wanted.name, *how, comparison.has_noise));
  }
  return verdict;
}

Verdict differences(const Execution& execution, Observer observe, Scope scope) {
  return differences(execution, observe, scope,
                     {execution.legacy.clean, on_the_legacy_side(execution.sides)},
                     {execution.streamified.clean, on_the_streamified_side(execution.sides)});
}

Verdict same_as_clean_run(const Execution& execution, const Run& clean, const NamedRun& faulted) {
  const std::optional<Excuse> excuse = why_layout_varies(execution.script, clean, faulted.run);
  Verdict verdict = differences(execution, results_in, {.has_layout = !excuse},
                                {clean, "when undisturbed"}, faulted);
  return excuse ? verdict += excused(*excuse) : verdict;
}

}  // namespace streamcheck::properties
