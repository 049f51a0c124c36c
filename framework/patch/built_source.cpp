#include "framework/patch/built_source.h"

#include <fmt/core.h>
#include <unistd.h>

#include "framework/c_source/outline.h"
#include "framework/model/stable_hash.h"
#include "framework/patch/diff.h"
#include "framework/system/files.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;
using c_source::Text;

std::optional<Text> text_if_there(const fs::path& file) {
  std::error_code not_there;
  if (!fs::is_regular_file(file, not_there) || access(file.c_str(), R_OK) != 0) return {};
  return lines_of(read_file(file));
}

// One source file, as an install's modules show it.
class CompiledSource {
 public:
  CompiledSource(const std::string& source, LineTables& tables) {
    if (!tables.sources().contains(source)) return;
    modules_ = tables.sources().at(source);
    for (Module* module : modules_) {
      for (const auto& [line, rows] : module->rows_of(source)) {
        for (const LineRow& row : rows) places_.emplace(line, row.column);
      }
    }
  }

  [[nodiscard]] bool fits(const Text& text, bool is_whole = true) const {
    std::set<std::pair<int, int>> tokens;
    for (const c_source::Token& token : c_source::tokens_of(text))
      tokens.insert({{token.line, token.column}, {token.line, 0}});
    return std::ranges::all_of(places_, [&](const std::pair<int, int>& place) {
      if (place.first > std::ssize(text)) return !is_whole;
      return tokens.contains(place) || text[place.first - 1].starts_with(c_source::unknown_line);
    });
  }

  // Does a module have a string that only `text` has?
  [[nodiscard]] bool has_a_string_of(const Text& text, const Text& other) const {
    constexpr std::size_t shortest_telling = 12;
    std::string others;
    for (const c_source::Token& token : c_source::tokens_of(other))
      others += token.is_string() ? token.text.substr(1, token.text.size() - 2) : "";
    return std::ranges::any_of(c_source::tokens_of(text), [&](const c_source::Token& token) {
      if (!token.is_string() || token.text.size() < shortest_telling) return false;
      const std::string bytes = token.text.substr(1, token.text.size() - 2);
      return others.find(bytes) == std::string::npos &&
             std::ranges::any_of(modules_, [&](Module* module) {
               return module->code().constants.find(bytes) != std::string_view::npos;
             });
    });
  }

  [[nodiscard]] bool has_code_on(int line) const {
    const auto next = places_.lower_bound({line, 0});
    return next != places_.end() && next->first == line;
  }

  [[nodiscard]] const std::vector<Module*>& modules() const { return modules_; }

 private:
  std::vector<Module*> modules_;
  std::set<std::pair<int, int>> places_;  // line and column
};

// A header that has only macros is in no line table, but lies beside files that are.
std::string source_beside_the_others(const std::string& path, const LineTables& tables) {
  std::set<fs::path> folders;
  for (const auto& [source, modules] : tables.sources()) {
    if (!source.ends_with(".c")) continue;
    for (fs::path folder = fs::path(source).parent_path();
         folder.has_relative_path() && folders.insert(folder).second;)
      folder = folder.parent_path();
  }
  for (const fs::path& folder : folders) {
    std::error_code not_there;
    if (fs::is_regular_file(folder / path, not_there)) return (folder / path).lexically_normal();
  }
  return "";
}

// A line that a later edit has added or removed shows at the code after it, which the hunk may end
// before.
std::vector<PatchLine> with_the_code_after_each_hunk(const FileVersions& versions,
                                                     const CompiledSource& compiled) {
  constexpr int lines_with_code = 3;
  std::vector<PatchLine> lines;
  for (std::size_t index = 0; index < versions.lines.size(); ++index) {
    const PatchLine& line = lines.emplace_back(versions.lines[index]);
    const Number end = index + 1 < versions.lines.size() ? versions.lines[index + 1].number
                                                         : std::ssize(versions.after) + 1;
    int number = line.number + (line.is_removed ? 0 : 1);
    for (int left = lines_with_code; number < end && left > 0; ++number) {
      lines.push_back({number, versions.after[number - 1]});
      left -= compiled.has_code_on(number) ? 1 : 0;
    }
  }
  return lines;
}

// Gives nothing if the install was built from neither version.
std::optional<Presence> presence_in(const CompiledSource& compiled, const FileVersions& versions) {
  const bool fits_after = compiled.fits(versions.after, versions.is_whole);
  const bool fits_before = compiled.fits(versions.before, versions.is_whole);
  if (!fits_after && !fits_before) return {};
  if (fits_after != fits_before) return fits_after ? Presence::by_content : Presence::lacking;
  const bool has_new = compiled.has_a_string_of(versions.after, versions.before);
  const bool has_old = compiled.has_a_string_of(versions.before, versions.after);
  // Another file may have either string too, so the new one alone proves little.
  return has_new == has_old ? Presence::unknown
         : has_new          ? Presence::by_content
                            : Presence::lacking;
}

// The source has gone, or is neither what was built nor that without the patch.
void judge_by_the_hunks(BuiltFile& built, const PatchedFile& diff, const CompiledSource& compiled) {
  const FileVersions in_source = built.versions;
  const auto is_changed = [](const PatchLine& line) { return line.is_changed; };
  const auto last_change = [&](const std::vector<PatchLine>& lines) {
    return std::find_if(lines.rbegin(), lines.rend(), is_changed)->number;
  };
  std::vector<FileVersions> candidates;
  if (in_source.applied > 0 && in_source.lost_lines == 0)
    candidates.push_back(versions_from_diff(with_the_code_after_each_hunk(in_source, compiled)));
  if (candidates.empty() || last_change(in_source.lines) != last_change(diff.lines))
    candidates.push_back(versions_from_diff(diff.lines));
  for (FileVersions& candidate : candidates) {
    built.presence = presence_in(compiled, candidate).value_or(Presence::lacking);
    built.versions = std::move(candidate);
    if (built.presence != Presence::lacking) return;
  }
}

// The best evidence of what was compiled: a text, and whether it is known to be that.
struct Witness {
  std::optional<Text> text;
  bool is_the_built_one = false;
};

Witness witness_of(const BuiltFile& built, const std::optional<Text>& source,
                   const CompiledSource& compiled, const Install& install) {
  constexpr std::string_view server_headers = "src/include/";
  if (built.path.starts_with(server_headers)) {
    auto header =
        text_if_there(install.server_include_folder / built.path.substr(server_headers.size()));
    if (header) return {std::move(header), true};
  }
  const std::string name =
      fmt::format("built-source-{:016x}", stable_hash(install.build_id + built.source));
  // The build does not say which modules include a header that has only macros.
  fs::file_time_type installed = fs::file_time_type::min();
  for (const fs::path& module : compiled.modules().empty()
                                    ? modules_of(install)
                                    : std::vector{compiled.modules()[0]->file()})
    installed = std::max(installed, fs::last_write_time(module));
  if (source && fs::last_write_time(built.source) <= installed && compiled.fits(*source)) {
    if (!compiled.modules().empty()) {
      cached(name, [&](const fs::path& folder) {
        write_output_file(folder / "text", read_file(built.source));
      });
    }
    return {source, true};
  }
  auto remembered = text_if_there(cache_folder() / name / "text");
  return remembered ? Witness{std::move(remembered), true} : Witness{source};
}

}  // namespace

BuiltFile built_file(const PatchedFile& diff, LineTables& tables, const Install& install) {
  BuiltFile built{diff.path, tables.source_named(diff.path).value_or("")};
  if (built.source.empty()) built.source = source_beside_the_others(diff.path, tables);
  const CompiledSource compiled(built.source, tables);
  const std::optional<Text> source = text_if_there(built.source);
  const FileVersions now = source ? versions_from_source(diff.lines, *source) : FileVersions{};
  built.source_has_the_patch = now.source_has_the_patch() && now.lost_lines == 0;

  const Witness witness = witness_of(built, source, compiled, install);
  built.may_be_stale = built.source_has_the_patch && !witness.is_the_built_one;
  if (witness.text) built.versions = versions_from_source(diff.lines, *witness.text);
  const FileVersions& versions = built.versions;
  const bool is_built = witness.is_the_built_one && compiled.fits(*witness.text);
  if (is_built &&
      (versions.unapplied > 0 || (versions.lost_lines > 0 && built.source_has_the_patch))) {
    built.presence = Presence::lacking;
    return built;
  }
  if (const auto presence = witness.text ? presence_in(compiled, versions) : std::nullopt) {
    // With the built text at hand, a string that seems to be missing has only been optimised away.
    built.presence = is_built && *presence != Presence::by_content ? Presence::by_time : *presence;
  } else {
    judge_by_the_hunks(built, diff, compiled);
  }
  return built;
}

std::optional<Text> built_text(const std::string& source, LineTables& tables) {
  std::optional<Text> text = text_if_there(source);
  return text && CompiledSource(source, tables).fits(*text) ? text : std::nullopt;
}

}  // namespace streamcheck
