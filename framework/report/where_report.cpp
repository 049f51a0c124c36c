#include "framework/report/where_report.h"

#include <fmt/format.h>

#include "framework/engine/conclude/patch_coverage.h"

namespace streamcheck {
namespace {

enum class InThePatch { no, by_its_function, by_its_line };

const PatchedFile* patched_file_of(const Summary& summary, const Frame& frame) {
  if (!summary.patch || frame.file.empty()) return nullptr;
  const auto file = std::ranges::find_if(summary.patch->files, [&](const PatchedFile& each) {
    return ("/" + each.path).ends_with("/" + frame.file) || frame.file.ends_with("/" + each.path);
  });
  return file != summary.patch->files.end() ? &*file : nullptr;
}

InThePatch nearness_of(const Summary& summary, const Frame& frame) {
  InThePatch nearness = InThePatch::no;
  const PatchedFile* file = patched_file_of(summary, frame);
  if (file == nullptr) return nearness;
  for (const PatchLine& line : file->lines) {
    if (line.is_changed && !line.is_removed && line.number == frame.line)
      return InThePatch::by_its_line;
    if (line.is_changed && line.function == frame.function) nearness = InThePatch::by_its_function;
  }
  return nearness;
}

bool is_in_the_patch(const Summary& summary, const Frame& frame) {
  return nearness_of(summary, frame) != InThePatch::no;
}

std::string place_text(const Summary& summary, const Frame& frame) {
  const PatchedFile* file = patched_file_of(summary, frame);
  const std::string& path =
      file != nullptr && file->path.size() > frame.file.size() ? file->path : frame.file;
  return frame.function + "()" + (path.empty() ? "" : fmt::format(" at {}:{}", path, frame.line));
}

// For a patch below the code that begins the stream.
std::string functions_sentence(const Summary& summary, const Finding& bug) {
  constexpr std::size_t most_named = 8;
  std::vector<std::string> names;
  for (const PatchedFunction& function : summary.patch->functions) {
    if (was_entered(function, {bug.where.points_run})) names.push_back(function.name + "()");
  }
  return names.empty() || names.size() > most_named
             ? ""
             : fmt::format("Of the functions that the patch changes, the case runs {}.",
                           fmt::join(names, ", "));
}

}  // namespace

std::string frame_text(const Summary& summary, const Frame& frame) {
  constexpr std::array marks{"", "  <- changed function", "  <- changed line"};
  return place_text(summary, frame) +
         marks.at(static_cast<std::size_t>(nearness_of(summary, frame)));
}

std::vector<std::string> place_sentences(const Summary& summary, const Finding& bug) {
  constexpr std::array marks{"", ", which the patch changes", ", a line of the patch"};
  const auto is_patched = [&](const Frame& frame) { return is_in_the_patch(summary, frame); };
  const bool has_one_in_the_patch =
      std::ranges::any_of(bug.where.places, is_patched, &Whereabouts::Place::frame);
  std::vector<std::string> sentences;
  if (summary.patch && !has_one_in_the_patch &&
      std::ranges::none_of(bug.where.backtrace, is_patched)) {
    if (const std::string functions = functions_sentence(summary, bug); !functions.empty())
      sentences.push_back(functions);
  }
  for (const auto& [what, frame] : bug.where.places) {
    if (has_one_in_the_patch && !is_patched(frame) && !summary.is_verbose) continue;
    sentences.push_back(
        fmt::format("{} in {}{}.", what, place_text(summary, frame),
                    marks.at(static_cast<std::size_t>(nearness_of(summary, frame)))));
  }
  return sentences;
}

std::string likeliest_place(const Summary& summary, const Finding& bug) {
  const Frames& frames = bug.where.backtrace;
  const auto is_patched = [&](const Frame& frame) { return is_in_the_patch(summary, frame); };
  if (const auto frame = std::ranges::find_if(frames, is_patched); frame != frames.end())
    return frame_text(summary, *frame);
  const auto waiter = std::ranges::find_if_not(frames, [](const Frame& each) {
    return each.function.starts_with("WaitEventSet") || each.function == "WaitLatch" ||
           each.function.starts_with("ConditionVariable");
  });
  if (waiter != frames.end() &&
      std::ranges::none_of(bug.where.places, is_patched, &Whereabouts::Place::frame))
    return frame_text(summary, *waiter);
  const std::vector<std::string> sentences = place_sentences(summary, bug);
  return sentences.empty() ? "" : sentences.front();
}

std::string backtrace_text(const Summary& summary, const Finding& bug, const std::string& indent) {
  const Frames& frames = bug.where.backtrace;
  std::size_t shown = summary.is_verbose ? frames.size() : 8;
  for (std::size_t index = 0; index < frames.size(); ++index) {
    if (is_in_the_patch(summary, frames[index])) shown = std::max(shown, index + 2);
  }
  std::string text;
  for (std::size_t index = 0; index < std::min(shown, frames.size()); ++index)
    text += fmt::format("{}#{:<2} {}\n", indent, index, frame_text(summary, frames[index]));
  return text;
}

}  // namespace streamcheck
