#include "framework/patch/located_patch.h"

#include <fmt/core.h>

#include <future>

#include "framework/engine/conclude/patch_coverage.h"
#include "framework/model/errors.h"
#include "framework/patch/breakages.h"
#include "framework/patch/build_check.h"
#include "framework/patch/changed_code.h"
#include "framework/patch/file_role.h"
#include "framework/patch/source_lines.h"
#include "framework/patch/surroundings.h"

namespace streamcheck {
namespace {

constexpr const char* build_it =
    "Run `make install` or `ninja install`, and give the diff of what was built.";
constexpr const char* review_it = "Review those lines by hand.";

std::string unwatched_key(const std::string& path, const std::string& part) {
  return fmt::format("unwatched/{}/{}", path, part);
}

std::string folder_of(const std::string& path) {
  return std::filesystem::path(path).parent_path();
}

int line_at(std::uint64_t address, const RowsByLine& lines) {
  for (const auto& [number, rows] : lines) {
    for (const LineRow& row : rows) {
      if (address >= row.code.first && address < row.code.second) return number;
    }
  }
  return 0;
}

// By the diff alone, for a file that the install does not show.
bool changes_tokens(const PatchedFile& file) {
  const FileVersions versions = versions_from_diff(file.lines);
  return !std::ranges::equal(c_source::tokens_of(versions.before),
                             c_source::tokens_of(versions.after), {}, &c_source::Token::text,
                             &c_source::Token::text);
}

class PatchLocator {
 public:
  PatchLocator(InspectedBuild& build, bool with_breakages)
      : build_(build), sources_(build.tables, build.files), with_breakages_(with_breakages) {}

  Patch locate(const std::vector<PatchedFile>& diff) {
    for (const PatchedFile& file : diff) {
      const auto built = std::ranges::find(build_.files, file.path, &BuiltFile::path);
      if (built != build_.files.end()) {
        locate_file(*built);
      } else {
        note_absent(file);
      }
    }
    watch_surroundings();
    patch_.may_be_anywhere |= !std::ranges::all_of(
        unplaced_in_, [&](const std::string& folder) { return is_a_watched_library(folder); });
    if (points_.size() > max_code_points || patch_.modules.size() > max_modules) {
      throw CannotTest(
          fmt::format("the patch has {} places to watch in {} libraries, and the "
                      "limits are {} and {}",
                      points_.size(), patch_.modules.size(), max_code_points, max_modules),
          "Give the part of the diff that is about streams.");
    }
    patch_.points.assign(points_.begin(), points_.end());
    return std::move(patch_);
  }

  [[nodiscard]] const FunctionNames& changed_functions() const { return functions_; }

 private:
  // Then whatever runs its other changes is the way to this one too.
  [[nodiscard]] bool is_a_watched_library(const std::string& folder) const {
    const auto is_in_a_library = [&](CodePoint point) {
      return !patch_.modules[module_number_of(point)].empty();
    };
    return std::ranges::any_of(patch_.functions, [&](const PatchedFunction& function) {
      const bool is_its_script = folder == "sql" && !function.path.starts_with("contrib/");
      return (folder_of(function.path) == folder || is_its_script) &&
             std::ranges::any_of(function.entries, is_in_a_library);
    });
  }

  void note_absent(const PatchedFile& file) {
    const FileRole role = role_of_file(file.path);
    patch_.other_files.push_back(file);
    if (role == FileRole::aside || (role == FileRole::c_source && !changes_tokens(file))) return;
    unplaced_in_.insert(folder_of(file.path));
    patch_.unwatched.push_back(
        role == FileRole::c_source
            ? UnwatchedPart{unwatched_key(file.path, "no-line-table"),
                            file.path + " is in no line table of the install",
                            "Build and install it with debug information, contrib included."}
            : UnwatchedPart{unwatched_key(file.path, "not-c"),
                            file.path + " is not C, so the build does not show where it is used",
                            review_it});
  }

  void locate_file(const BuiltFile& built) {
    PatchedFile file{built.path, built.versions.lines, built.source};
    const std::vector<ChangedLine> changes = changed_code_of(built, sources_);
    const std::set<int> aside = lines_set_aside(built.versions.after);
    std::vector<int> in_no_function;
    std::map<std::string, std::vector<int>> without_code;  // by function
    for (std::size_t index = 0; index < changes.size(); ++index) {
      const ChangedLine& change = changes[index];
      PatchLine& line = file.lines[index];
      for (const Place& entry : change.entries)
        function_named(change.function, file.path).entries.insert(watch(entry));
      for (const Place& place : change.places) line.points.insert(watch(place));
      patch_.points_of_lines.insert(line.points.begin(), line.points.end());
      line.is_unplaced = change.has_code && change.places.empty();
      line.cannot_happen = change.cannot_happen;
      line.function = change.function;
      if (line.is_unplaced && !line.cannot_happen)
        (change.is_in_no_function() ? in_no_function : without_code[line.function])
            .push_back(line.number);
      if (with_breakages_ && line.is_changed && !line.is_removed && !change.entries.empty())
        add_breakages(built, line, aside.contains(line.number));
    }
    if (!in_no_function.empty()) {
      unplaced_in_.insert(folder_of(file.path));
      patch_.unwatched.push_back(
          {unwatched_key(file.path, "data"),
           fmt::format("the build cannot show where {} {} of {} take{} effect, which {} outside "
                       "any function",
                       in_no_function.size() == 1 ? "line" : "lines", line_list(in_no_function),
                       file.path, in_no_function.size() == 1 ? "s" : "",
                       in_no_function.size() == 1 ? "is" : "are"),
           review_it});
    }
    for (const auto& [function, numbers] : without_code) {
      patch_.unwatched.push_back(
          {unwatched_key(file.path, function),
           fmt::format("the build cannot show whether {} {} of {} ran, since an #if leaves that "
                       "code out or the compiler merged it",
                       numbers.size() == 1 ? "line" : "lines", line_list(numbers), file.path),
           "Unless an #if leaves those lines out, build with -O0 and assertions to see them."});
    }
    if (built.versions.lost_lines > 0 || patch_.has_code()) note_doubts(built);
    patch_.files.push_back(std::move(file));
  }

  void note_doubts(const BuiltFile& built) {
    if (const Number lost = built.versions.lost_lines; lost > 0) {
      patch_.may_be_anywhere = true;
      patch_.unwatched.push_back(
          {unwatched_key(built.path, "not-built"),
           fmt::format("{} of the lines changed in {} are not in the install's source", lost,
                       built.path),
           build_it});
    }
    if (built.may_be_stale) {
      patch_.unwatched.push_back(
          {unwatched_key(built.path, "newer-source"),
           built.path + " is newer than the install. It fits the install's line tables, but so "
                        "would an edit that moves no token",
           "If you have edited it since, run `make install` or `ninja install`."});
    } else if (!built.versions.is_whole) {
      patch_.notes.push_back(fmt::format(
          "the source of {} has changed or gone since the build, so only the diff's own lines were "
          "checked against the install",
          built.path));
    }
  }

  PatchedFunction& function_named(const std::string& name, const std::string& path) {
    const auto found = std::ranges::find_if(patch_.functions, [&](const PatchedFunction& each) {
      return each.name == name && each.path == path;
    });
    return found != patch_.functions.end()
               ? *found
               : patch_.functions.emplace_back(PatchedFunction{path, name});
  }

  CodePoint point_of(const Place& place) {
    const std::string name =
        place.module == &build_.tables.server() ? "" : place.module->file().string();
    if (std::ranges::count(patch_.modules, name) == 0) patch_.modules.push_back(name);
    const auto number = std::ranges::find(patch_.modules, name) - patch_.modules.begin();
    return code_point(number, place.address);
  }

  CodePoint watch(const Place& place) {
    Module& module = *place.module;
    functions_[module.file().filename()].insert(module.code().function_at(place.address)->name);
    changed_places_.insert(place);
    return *points_.insert(point_of(place)).first;
  }

  // A function that is called through a pointer shows no caller, but its file's others are near.
  Places entries_in_changed_files() {
    Places entries;
    for (const BuiltFile& built : build_.files) {
      const auto file = std::ranges::find(patch_.files, built.path, &PatchedFile::path);
      const auto is_watched = [](const PatchLine& line) { return !line.points.empty(); };
      if (!built.path.ends_with(".c") || file == patch_.files.end() ||
          std::ranges::none_of(file->lines, is_watched))
        continue;
      SourceCode& code = *sources_.code_of(built.source);
      for (int index = 0; index < std::ssize(code.outline().pieces()); ++index) {
        if (code.outline().pieces()[index].kind == c_source::Kind::signature)
          entries.merge(code.entries_of(index));
      }
    }
    return entries;
  }

  void watch_surroundings() {
    Surroundings around = surroundings_of(changed_places_);
    for (const Place& place : around.inside) points_.insert(point_of(place));
    around.callers.merge(entries_in_changed_files());
    for (const Place& place : around.callers) {
      if (points_.insert(point_of(place)).second) patch_.points_around.insert(point_of(place));
    }
    for (const auto& [from, to] : around.edges)
      patch_.predecessors[point_of(to)].push_back(point_of(from));
  }

  void add_breakages(const BuiltFile& built, const PatchLine& line, bool is_set_aside) {
    for (Module* module : build_.tables.sources().at(built.source)) {
      const RowsByLine& rows = module->rows_of(built.source);
      if (!rows.contains(line.number)) continue;
      for (const LineRow& row : rows.at(line.number)) {
        const CompiledFunction* function = module->code().function_at(row.code.first);
        if (function == nullptr) continue;
        for (const BrokenInstruction& broken : breakages_in(row, module->code(), line.text)) {
          if (is_set_aside) {
            ++patch_.breakages_set_aside;
            continue;
          }
          const auto way_to = [&](std::uint64_t address) {
            return watch({module, function->has(address) ? address : broken.address});
          };
          patch_.breakages.push_back(
              {built.path, line.number, line.text, broken.change, function->name,
               way_to(broken.address), broken.bytes, way_to(broken.lost_way),
               function->has(broken.lost_way) ? line_at(broken.lost_way, rows) : 0,
               way_to(broken.kept_way)});
        }
      }
    }
  }

  InspectedBuild& build_;
  BuiltSources sources_;
  bool with_breakages_;
  Patch patch_;
  CodePoints points_;
  Places changed_places_;
  std::set<std::string> unplaced_in_;  // folders
  FunctionNames functions_;
};

}  // namespace

Patch locate_patch(const std::vector<PatchedFile>& diff, const Install& tested,
                   const std::optional<Install>& baseline, bool with_breakages) {
  auto inspected_baseline = std::async(std::launch::async, [&] {
    return baseline ? std::make_unique<InspectedBuild>(*baseline, diff) : nullptr;
  });
  InspectedBuild build(tested, diff);
  PatchLocator locator(build, with_breakages);
  Patch patch = locator.locate(diff);
  if (!patch.has_code()) return patch;
  if (patch.points.empty() && !build.tables.cover_the_server() &&
      std::ranges::none_of(build.files, [&](const BuiltFile& file) {
        return build.tables.sources().contains(file.source);
      })) {
    throw CannotTest(
        build.tables.server().file().string() + " has no line tables, which --patch needs",
        "Build with --enable-debug or meson's default, and do not strip it.");
  }
  require_fitting_builds(build, inspected_baseline.get().get(), locator.changed_functions());
  return patch;
}

}  // namespace streamcheck
