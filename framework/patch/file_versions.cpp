#include "framework/patch/file_versions.h"

#include <algorithm>
#include <map>
#include <optional>

#include "framework/c_source/outline.h"
#include "framework/patch/alignment.h"
#include "framework/patch/diff.h"

namespace streamcheck {
namespace {

using Diff = std::vector<PatchLine>;

bool is_added(const PatchLine& line) {
  return line.is_changed && !line.is_removed;
}

// Indexes into a diff, without the last.
struct ChangedRun {
  int begin;
  int end;
};

bool follows(const PatchLine& line, const PatchLine& before) {
  return line.number == before.number + (before.is_removed ? 0 : 1);
}

std::vector<ChangedRun> runs_in(const Diff& diff) {
  std::vector<ChangedRun> runs;
  for (int index = 0; index < std::ssize(diff); ++index) {
    if (!diff[index].is_changed) continue;
    if (runs.empty() || runs.back().end != index || !follows(diff[index], diff[index - 1]))
      runs.push_back({index, index});
    ++runs.back().end;
  }
  return runs;
}

// Where the source has the old or the new side of a diff.
class SideInSource {
 public:
  SideInSource(const Diff& diff, const c_source::Text& source, bool is_old)
      : diff_(diff), is_old_(is_old), wanted_(diff.size()) {
    Diff side;
    std::vector<int> indexes;
    int shift = 0;
    for (int index = 0; index < std::ssize(diff); ++index) {
      wanted_[index] = diff[index].number + shift;
      if (is_old) shift += diff[index].is_removed ? 1 : is_added(diff[index]) ? -1 : 0;
      if (!has(index)) continue;
      side.push_back({wanted_[index], diff[index].text});
      indexes.push_back(index);
    }
    for (const auto& [line, number] : aligned(side, source)) found_[indexes[line]] = number;
  }

  struct Stand {
    int strength = 0;  // grows with the context that matches; 0 if it does not stand there
    int nearness = 0;
    int first_line = 0;

    auto operator<=>(const Stand&) const = default;  // NOLINT(modernize-use-nullptr): false alarm
  };

  // A run stands if its lines do, in a row and next to some of its context.
  [[nodiscard]] Stand stand_of(ChangedRun run) const {
    std::optional<int> offset;
    const auto fits = [&](int index) {
      const auto found = found_.find(index);
      if (found == found_.end()) return false;
      if (!offset) offset = found->second - wanted_[index];
      return found->second - wanted_[index] == *offset;
    };
    bool is_empty = true;
    for (int index = run.begin; index < run.end; ++index) {
      if (has(index) && !fits(index)) return {};
      is_empty &= !has(index);
    }
    int context = 0;
    bool has_context = false;
    for (const int step : {-1, 1}) {
      const int first = step < 0 ? run.begin - 1 : run.end;
      if (!is_context_next_to(first, first - step)) continue;
      has_context = true;
      bool has_telling_line = false;
      int index = first;
      for (; is_context_next_to(index, index - step) && fits(index); index += step, ++context)
        has_telling_line |= has_words(diff_[index].text);
      // Nothing but the context shows an empty side, and a brace or a blank line is anywhere.
      if (is_empty && !has_telling_line && is_context_next_to(index, index - step)) return {};
    }
    // Without context a deletion leaves nothing to look for, so any match at its place beats it.
    if (!offset) return {1, 0, wanted_[run.begin]};
    if (has_context ? context == 0 : is_old_ && *offset != 0) return {};
    return {2 + context, -std::abs(*offset), wanted_[run.begin] + *offset};
  }

  [[nodiscard]] const std::map<int, int>& found() const { return found_; }

 private:
  [[nodiscard]] bool has(int index) const {
    return is_old_ ? !is_added(diff_[index]) : !diff_[index].is_removed;
  }

  [[nodiscard]] bool is_context_next_to(int index, int neighbour) const {
    return index >= 0 && index < std::ssize(diff_) && !diff_[index].is_changed &&
           follows(diff_[std::max(index, neighbour)], diff_[std::min(index, neighbour)]);
  }

  const Diff& diff_;
  bool is_old_;
  std::vector<int> wanted_;   // each line's number on this side
  std::map<int, int> found_;  // its number in the source, by index
};

// Numbers a diff that has every line of its file, and keeps what lies near a change.
void take_whole_diff(Diff whole, FileVersions& versions) {
  constexpr int context = 3;
  for (PatchLine& line : whole) {
    line.number = static_cast<int>(versions.after.size()) + 1;
    if (!is_added(line)) versions.before.push_back(line.text);
    if (!line.is_removed) versions.after.push_back(line.text);
  }
  for (auto line = whole.begin(); line != whole.end(); ++line) {
    const auto first = line - std::min<Number>(context, line - whole.begin());
    const auto end = line + std::min<Number>(context + 1, whole.end() - line);
    if (std::any_of(first, end, [](const PatchLine& near) { return near.is_changed; }))
      versions.lines.push_back(*line);
  }
}

Number lines_with_words(const Diff& diff, ChangedRun run, bool are_removed) {
  return std::count_if(&diff[run.begin], &diff[run.end - 1] + 1, [&](const PatchLine& line) {
    return line.is_removed == are_removed && has_words(line.text);
  });
}

// What must stand before a hunk so that it reads as it does in its file.
std::string opening_of(const Diff& diff, std::size_t first) {
  std::string text;
  std::optional<bool> is_in_a_function;
  for (std::size_t at = first; at < diff.size() && (at == first || follows(diff[at], diff[at - 1]));
       ++at) {
    const std::string& line = diff[at].text;
    text += line + "\n";
    const std::string bare = without_spaces(line);
    if (!is_in_a_function && !bare.empty() && bare.find_first_of("*/#") != 0)
      is_in_a_function = line.find_first_of(" \t}") == 0;
  }
  const bool is_in_a_comment = text.find("*/") < text.find("/*") || text.starts_with(" * ");
  // It may close any number of blocks. Only a brace in the first column ends the function.
  return (is_in_a_function.value_or(false)
              ? " f() " + std::string(std::ranges::count(text, '}') + 1, '{')
              : "") +
         (is_in_a_comment ? " /*" : "");
}

}  // namespace

FileVersions versions_from_source(const Diff& diff, const c_source::Text& source) {
  const SideInSource old_side(diff, source, true);
  const SideInSource new_side(diff, source, false);
  FileVersions versions{.is_whole = true};
  std::map<int, PatchLine> changed;  // the source's own lines, by number
  std::map<int, Diff> missing;       // those that it lacks, by the line that they stand before
  for (const ChangedRun run : runs_in(diff)) {
    const SideInSource::Stand as_old = old_side.stand_of(run);
    const SideInSource::Stand as_new = new_side.stand_of(run);
    const Number added = lines_with_words(diff, run, false);
    const Number size = added > 0 ? added : lines_with_words(diff, run, true);
    versions.changed_lines += size;
    if (std::max(as_old, as_new).strength == 0) {
      // A later commit may have left some of it.
      versions.lost_lines += size;
      for (int index = run.begin; index < run.end; ++index) {
        const auto found = new_side.found().find(index);
        if (found == new_side.found().end() || !has_words(diff[index].text)) continue;
        changed[found->second] = diff[index];
        --versions.lost_lines;
      }
      continue;
    }
    const bool is_applied = as_new >= as_old;
    ++(is_applied ? versions.applied : versions.unapplied);
    int number = std::max(as_old, as_new).first_line;
    for (int index = run.begin; index < run.end; ++index) {
      if (diff[index].is_removed == is_applied) {
        missing[number].push_back(diff[index]);
      } else {
        changed[number++] = diff[index];
      }
    }
  }

  Diff whole;
  for (int number = 1; number <= std::ssize(source); ++number) {
    whole += missing[number];
    whole.push_back(changed[number]);
    whole.back().text = source[number - 1];
  }
  take_whole_diff(whole + missing[static_cast<int>(source.size()) + 1], versions);
  return versions;
}

FileVersions versions_from_diff(const Diff& diff) {
  Diff whole;
  int number = 1;
  for (std::size_t index = 0; index < diff.size(); ++index) {
    const PatchLine& line = diff[index];
    while (number < line.number) {
      const bool is_last = ++number == line.number;
      whole.push_back({0, c_source::unknown_line + (is_last ? opening_of(diff, index) : "")});
    }
    whole.push_back(line);
    number += line.is_removed ? 0 : 1;
  }
  FileVersions versions;
  take_whole_diff(whole, versions);
  versions.lines = diff;
  return versions;
}

}  // namespace streamcheck
