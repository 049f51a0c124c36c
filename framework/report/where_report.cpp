#include "framework/report/where_report.h"

#include <fmt/core.h>

namespace streamcheck {
namespace {

const char* patch_mark_of(const Summary& summary, const Frame& frame) {
  if (!summary.patch || frame.file.empty()) return "";
  const char* mark = "";
  for (const PatchedFile& file : summary.patch->files) {
    if (!("/" + file.path).ends_with("/" + frame.file) && !frame.file.ends_with("/" + file.path))
      continue;
    for (const PatchLine& line : file.lines) {
      if (line.is_changed && !line.is_removed && line.number == frame.line)
        return "  <- changed line";
      if (line.is_changed && line.function == frame.function) mark = "  <- changed function";
    }
  }
  return mark;
}

std::string place_text(const Frame& frame) {
  return frame.function + "()" +
         (frame.file.empty() ? "" : fmt::format(" at {}:{}", frame.file, frame.line));
}

}  // namespace

std::string frame_text(const Summary& summary, const Frame& frame) {
  return place_text(frame) + patch_mark_of(summary, frame);
}

std::vector<std::string> place_sentences(const Summary& summary, const Finding& bug) {
  std::vector<std::string> sentences;
  for (const auto& [what, frame] : bug.where.places) {
    const std::string_view mark = patch_mark_of(summary, frame);
    sentences.push_back(fmt::format("{} in {}{}.", what, place_text(frame),
                                    mark.empty()             ? ""
                                    : mark.ends_with("line") ? ", a line of the patch"
                                                             : ", which the patch changes"));
  }
  return sentences;
}

std::string likeliest_place(const Summary& summary, const Finding& bug) {
  const Frames& frames = bug.where.backtrace;
  const auto is_patched = [&](const Frame& frame) {
    return *patch_mark_of(summary, frame) != '\0';
  };
  const auto frame = std::ranges::find_if(frames, is_patched);
  const auto place = std::ranges::find_if(bug.where.places, is_patched, &Whereabouts::Place::frame);
  if (frame != frames.end()) return frame_text(summary, *frame);
  if (place != bug.where.places.end())
    return place_sentences(summary, bug).at(place - bug.where.places.begin());
  const auto waiter = std::ranges::find_if_not(frames, [](const Frame& each) {
    return each.function.starts_with("WaitEventSet") || each.function == "WaitLatch" ||
           each.function.starts_with("ConditionVariable");
  });
  if (waiter != frames.end()) return frame_text(summary, *waiter);
  return bug.where.places.empty() ? "" : place_sentences(summary, bug).front();
}

std::string backtrace_text(const Summary& summary, const Finding& bug, const std::string& indent) {
  const Frames& frames = bug.where.backtrace;
  std::size_t shown = summary.is_verbose ? frames.size() : 8;
  for (std::size_t index = 0; index < frames.size(); ++index) {
    if (*patch_mark_of(summary, frames[index]) != '\0') shown = std::max(shown, index + 2);
  }
  std::string text;
  for (std::size_t index = 0; index < std::min(shown, frames.size()); ++index)
    text += fmt::format("{}#{:<2} {}\n", indent, index, frame_text(summary, frames[index]));
  return text;
}

}  // namespace streamcheck
