#include "framework/engine/record/stored_patch.h"

#include "framework/system/unicode.h"

namespace streamcheck {
namespace {

// As a logbook holds them.
std::vector<std::string> changes_in(const Patch& patch) {
  std::vector<std::string> changes;
  for (const PatchedFile& file : patch.files) {
    changes.push_back(valid_utf8(file.path));
    for (const PatchLine& line : file.lines) {
      if (line.is_changed) changes.push_back((line.is_removed ? "-" : "+") + valid_utf8(line.text));
    }
  }
  return changes;
}

// The points of each changed line, and then of each function's entry.
std::map<std::string, const CodePoints*> parts_of(const Patch& patch) {
  std::map<std::string, const CodePoints*> parts;
  for (const PatchedFile& file : patch.files) {
    for (const PatchLine& line : file.lines) {
      if (line.is_changed) parts[std::to_string(parts.size())] = &line.points;
    }
  }
  for (const PatchedFunction& function : patch.functions)
    parts[function.path + " " + function.name] = &function.entries;
  return parts;
}

}  // namespace

bool have_the_same_patch(const Summary& one, const Summary& other) {
  return one.patch && other.patch ? changes_in(*one.patch) == changes_in(*other.patch)
                                  : one.patch == other.patch;
}

Summary in_terms_of(const std::shared_ptr<const Patch>& patch, Summary summary) {
  const std::shared_ptr<const Patch> own = std::exchange(summary.patch, patch);
  if (!own || own == patch) return summary;
  const auto own_parts = parts_of(*own);
  const auto parts = parts_of(*patch);
  // One line may have the points of several, as a macro has those of its uses. So a point is taken
  // over only if every part that has it has run.
  const auto translated = [&](const CodePoints& run) {
    CodePoints of_run;
    CodePoints of_others;
    for (const auto& [name, points] : parts) {
      const bool has_run =
          own_parts.contains(name) &&
          std::ranges::any_of(*own_parts.at(name), [&](CodePoint at) { return run.contains(at); });
      (has_run ? of_run : of_others).insert(points->begin(), points->end());
    }
    std::erase_if(of_run, [&](CodePoint point) { return of_others.contains(point); });
    return of_run;
  };
  for (TargetTally& target : summary.targets) {
    target.points_run = {translated(target.points_run.at_all),
                         translated(target.points_run.after_a_fault)};
  }
  return summary;
}

}  // namespace streamcheck
