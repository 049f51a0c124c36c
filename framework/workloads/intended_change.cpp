#include "framework/workloads/intended_change.h"

#include <fmt/core.h>

#include "framework/patch/diff.h"
#include "framework/system/unicode.h"

namespace streamcheck {
namespace {

using Outputs = std::multiset<std::string>;

Outputs outputs_of(const std::vector<Result>& results) {
  Outputs outputs;
  for (const Result& result : results) {
    outputs.insert(result.rows.begin(), result.rows.end());
    outputs.insert(result.notices.begin(), result.notices.end());
    if (result.error) outputs.insert("ERROR: " + result.error->message);
  }
  return outputs;
}

Rows only_in(const Outputs& one, const Outputs& other) {
  Rows rest;
  std::ranges::set_difference(one, other, std::back_inserter(rest));
  return rest;
}

// psql pads a row's columns, prints nothing for a null, and puts a message's detail on a line of
// its own.
bool is_printed_as(std::string output, const std::string& line) {
  for (std::size_t at = 0; (at = output.find("\\N")) != std::string::npos;) output.erase(at, 2);
  output = without_spaces(output.substr(0, output.find('\n')));
  const bool is_a_message =
      line.starts_with("NOTICE:") || line.starts_with("WARNING:") || line.starts_with("INFO:");
  return !line.empty() && (is_a_message ? output.starts_with(line) : output == line);
}

// It may have an alternative's number, as in NAME_1.out.
bool is_expected_output_of(const TestScript& script, const std::filesystem::path& file) {
  const std::string stem = file.stem();
  return file.extension() == ".out" && stem.starts_with(script.name()) &&
         stem.find_first_not_of("_0123456789", script.name().size()) == std::string::npos;
}

std::string first_of(const Rows& outputs) {
  constexpr std::size_t most_bytes = 120;
  return outputs.empty() ? "nothing" : "`" + abridged(outputs.front(), most_bytes) + "`";
}

}  // namespace

std::optional<std::string> intended_change(const Patch& patch, const RecordedStatement& statement,
                                           const std::vector<Result>& of_baseline,
                                           const std::vector<Result>& of_tested) {
  const Rows lost = only_in(outputs_of(of_baseline), outputs_of(of_tested));
  const Rows gained = only_in(outputs_of(of_tested), outputs_of(of_baseline));
  if (lost.empty() && gained.empty()) return {};
  for (const PatchedFile& file : patch.other_files) {
    if (!is_expected_output_of(*statement.script, file.path)) continue;
    for (const PatchLine& line : file.lines) {
      const auto is_this_line = [text = without_spaces(line.text)](const std::string& output) {
        return is_printed_as(output, text);
      };
      if (line.is_changed &&
          std::ranges::any_of(line.is_removed ? lost : gained + Rows{statement.seen.sql},
                              is_this_line))
        return fmt::format("this build gives {} where the baseline gives {}", first_of(gained),
                           first_of(lost));
    }
  }
  return {};
}

}  // namespace streamcheck
