#include "framework/engine/execute/code_watch.h"

#include <algorithm>
#include <span>

namespace streamcheck {
namespace {

std::span<WatchedPoint> points_in(CodePages& code) {
  return {code.points.data(), code.point_count};
}

std::uint8_t hits_to_note_at(const WatchedPoint& watched) {
  return hit_at_all | (watched.is_of_a_line ? hit_after_a_fault : 0);
}

void want(std::uint8_t hits, WatchedPoint& watched, CodePages& code) {
  watched.hits = 0;
  watched.wanted_hits = hits;
  code.bytes[watched.place] = breakpoint;
}

}  // namespace

CodeWatch::CodeWatch(CodePages& code) : code_(code) {
  code.fault_has_fired = false;
  for (WatchedPoint& watched : points_in(code)) want(hits_to_note_at(watched), watched, code);
}

CodeWatch::CodeWatch(CodePages& code, const Breakage& breakage) : code_(code) {
  WatchedPoint& watched = *std::ranges::find(points_in(code), breakage.point, &WatchedPoint::point);
  if (watched.is_in_a_hook) return;
  broken_ = &watched;
  sound_bytes_.assign(&code.bytes[watched.place],
                      &code.bytes[watched.place + breakage.bytes.size()]);
  write_instruction(breakage.bytes);
  want(hit_at_all, watched, code);
}

CodeWatch::~CodeWatch() {
  for (WatchedPoint& watched : points_in(code_)) {
    if (watched.wanted_hits.exchange(0) != 0) code_.bytes[watched.place] = watched.covered_byte;
  }
  if (broken_ != nullptr) write_instruction(sound_bytes_);
}

void CodeWatch::write_instruction(const std::string& bytes) {
  broken_->covered_byte = bytes.front();
  std::copy(bytes.begin(), bytes.end(), &code_.bytes[broken_->place]);
}

void watch_from_the_start(CodePages& code) {
  for (WatchedPoint& watched : points_in(code)) watched.wanted_hits = hits_to_note_at(watched);
}

PointsRun points_run_in(CodePages& code) {
  PointsRun run;
  for (const WatchedPoint& watched : points_in(code)) {
    const std::uint8_t hits = watched.hits & watched.wanted_hits;
    if ((hits & hit_at_all) != 0) run.at_all.insert(run.at_all.end(), watched.point);
    if ((hits & hit_after_a_fault) != 0) run.after_a_fault.insert(watched.point);
  }
  return run;
}

std::set<std::size_t> CodeWatch::reads_before_changed_lines(std::uint32_t first_read) const {
  std::set<std::size_t> reads;
  for (const WatchedPoint& watched : points_in(code_)) {
    if (watched.is_of_a_line && (watched.hits & watched.wanted_hits) != 0)
      reads.insert(watched.reads_before - first_read);
  }
  return reads;
}

}  // namespace streamcheck
