#pragma once

#include "framework/model/patch.h"

namespace streamcheck {

PointsRun points_run_in(CodePages& code);

// For a server that has not started yet. It sets the breakpoints itself.
void watch_from_the_start(CodePages& code);

// For as long as this lives, the cluster has breakpoints on the patch, or a breakage in it.
// The server's processes are idle when it is made and when it ends.
class CodeWatch {
 public:
  explicit CodeWatch(CodePages& code);
  // Watches only the breakage's own point.
  CodeWatch(CodePages& code, const Breakage& breakage);
  CodeWatch(const CodeWatch&) = delete;
  CodeWatch& operator=(const CodeWatch&) = delete;
  ~CodeWatch();

  [[nodiscard]] PointsRun points_run() const { return points_run_in(code_); }
  // Counted from that place in the log of reads.
  [[nodiscard]] std::set<std::size_t> reads_before_changed_lines(std::uint32_t first_read) const;

 private:
  void write_instruction(const std::string& bytes);

  CodePages& code_;
  WatchedPoint* broken_ = nullptr;
  std::string sound_bytes_;
};

}  // namespace streamcheck
