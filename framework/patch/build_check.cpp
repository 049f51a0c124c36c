#include "framework/patch/build_check.h"

#include <fmt/core.h>

#include "framework/model/build_name.h"
#include "framework/model/errors.h"
#include "framework/patch/file_role.h"
#include "framework/patch/instructions.h"
#include "framework/report/text.h"

namespace streamcheck {
namespace {

constexpr const char* install_again =
    "Run `make install` (for contrib, `make -C contrib install` too) or `ninja install`.";

std::string prefix_of(const InspectedBuild& build) {
  return name_of(build.install).path;
}

Presence presence_of(const InspectedBuild& build) {
  Presence presence = Presence::unknown;
  Number changed = 0;
  Number lost = 0;
  for (const BuiltFile& file : build.files) {
    if (file.presence == Presence::lacking || file.versions.applied > 0 ||
        file.versions.lost_lines == 0)
      presence = std::max(presence, file.presence);
    changed += file.versions.changed_lines;
    lost += file.versions.lost_lines;
  }
  // Later commits may have changed a few.
  return 2 * lost > changed ? Presence::lacking : presence;
}

bool has_the_patch(Presence presence) {
  return presence == Presence::by_time || presence == Presence::by_content;
}

enum class Likeness { unknown, same, different };

// The other functions are the control: if most of those differ too, so do the compilers or flags.
Likeness likeness_of(Module& one, Module& other, const std::set<std::string>& changed) {
  constexpr std::size_t most_controls = 40;
  std::set<std::string> controls;
  for (const CompiledFunction& function : one.code().functions) {
    if (controls.size() < most_controls && !changed.contains(function.name))
      controls.insert(function.name);
  }
  const auto count_different = [&](const std::set<std::string>& names) {
    std::map<std::string, std::uint64_t> balance;
    for (Module* module : {&one, &other}) {
      for (const CompiledFunction& function : module->code().functions) {
        if (!names.contains(function.name)) continue;
        const std::uint64_t fingerprint = fingerprint_of(function, module->code());
        balance[function.name] += module == &one ? fingerprint : -fingerprint;
      }
    }
    return std::ranges::count_if(balance, [](const auto& each) { return each.second != 0; });
  };
  if (count_different(changed) == 0) return Likeness::same;
  return 2 * count_different(controls) > std::ssize(controls) ? Likeness::unknown
                                                              : Likeness::different;
}

Likeness likeness_of(LineTables& tested, LineTables& baseline, const FunctionNames& changed) {
  std::set<Likeness> seen;
  for (Module& one : tested.modules()) {
    const std::string name = one.file().filename();
    if (!changed.contains(name)) continue;
    const auto other = std::ranges::find_if(
        baseline.modules(), [&](const Module& each) { return each.file().filename() == name; });
    seen.insert(other != baseline.modules().end() ? likeness_of(one, *other, changed.at(name))
                                                  : Likeness::different);
  }
  if (seen.contains(Likeness::different)) return Likeness::different;
  return seen == std::set{Likeness::same} ? Likeness::same : Likeness::unknown;
}

[[noreturn]] void refuse_as_lacking(const InspectedBuild& tested) {
  const BuiltFile& file = *std::ranges::max_element(tested.files, {}, [](const BuiltFile& each) {
    return std::tuple(each.presence == Presence::lacking, each.versions.lost_lines,
                      each.may_be_stale);
  });
  if (file.source_has_the_patch) {
    throw CannotTest(
        fmt::format("the install is older than its source: {} has the patch, and the code in {} "
                    "was built without it",
                    file.source, prefix_of(tested)),
        install_again + std::string(file.path.ends_with(".h")
                                        ? " Without --enable-depend, `make clean` must come first."
                                        : ""));
  }
  throw CannotTest(
      fmt::format("the diff is not what was built: the install in {} never had the patch's changes "
                  "to {}",
                  prefix_of(tested), file.path),
      "Apply the patch and run `make install` or `ninja install`, or give --pg the install that "
      "has it.");
}

}  // namespace

InspectedBuild::InspectedBuild(Install given, const std::vector<PatchedFile>& diff)
    : install(std::move(given)), tables(install) {
  for (const PatchedFile& file : diff) {
    if (!is_c_file(file.path)) continue;
    const bool may_be_macros =
        file.path.ends_with(".h") && role_of_file(file.path) != FileRole::aside;
    if (!may_be_macros && !tables.source_named(file.path)) continue;
    if (BuiltFile built = built_file(file, tables, install); !built.source.empty())
      files.push_back(std::move(built));
  }
}

void require_fitting_builds(InspectedBuild& tested, InspectedBuild* baseline,
                            const FunctionNames& changed) {
  if (baseline != nullptr && tested.install.build_id == baseline->install.build_id &&
      (prefix_of(tested) == prefix_of(*baseline) || presence_of(tested) != Presence::lacking)) {
    throw CannotTest(
        fmt::format("--pg and --baseline are the same build, {}, so the patch would be compared "
                    "with itself",
                    tested.install.build_id.substr(0, id_digits)),
        "Give --pg the install with the patch and --baseline one without. If you have, run `make "
        "install` or `ninja install` for the patched one.");
  }
  const Presence presence = presence_of(tested);
  const Presence in_baseline = baseline != nullptr ? presence_of(*baseline) : Presence::unknown;
  const Likeness likeness = baseline != nullptr && presence != Presence::by_content
                                ? likeness_of(tested.tables, baseline->tables, changed)
                                : Likeness::unknown;
  if (!has_the_patch(presence) && has_the_patch(in_baseline) && likeness != Likeness::same) {
    throw CannotTest(
        fmt::format("--pg and --baseline are swapped: {} has the patch, and {} has not",
                    prefix_of(*baseline), prefix_of(tested)),
        "Give " + command_line({"--pg", prefix_of(*baseline), "--baseline", prefix_of(tested)}));
  }
  if (presence == Presence::lacking) refuse_as_lacking(tested);
  if (has_the_patch(in_baseline) &&
      (in_baseline == Presence::by_content || likeness == Likeness::same)) {
    throw CannotTest(
        fmt::format("the baseline in {} has the patch too, so the patch's bugs would count as "
                    "unchanged",
                    prefix_of(*baseline)),
        "Give --baseline an install of the commit that the patch applies to.");
  }
  if (changed.empty()) return;
  // make may not have compiled the files that include a header, whatever their times are.
  const bool has_only_headers = std::ranges::all_of(
      tested.files, [](const BuiltFile& file) { return file.path.ends_with(".h"); });
  if (likeness == Likeness::same && (presence == Presence::unknown || has_only_headers))
    refuse_as_lacking(tested);
  if (presence == Presence::unknown && likeness != Likeness::different) {
    throw CannotTest(
        fmt::format("nothing shows that the install in {} has the patch: the patch moves no code, "
                    "and {} has changed or gone since the build",
                    prefix_of(tested), tested.files.at(0).source),
        install_again + std::string(" Or give --baseline a build with the same flags."));
  }
}

}  // namespace streamcheck
