#include "framework/server/probe_memory.h"

namespace streamcheck {

ProbeMemory::ProbeMemory(const Patch* patch) {
  control().reached_gate = no_gate;
  if (patch == nullptr) return;
  CodePages& code = *code_.emplace();
  for (std::size_t index = 0; index < patch->modules.size(); ++index)
    patch->modules[index].copy(code.modules.at(index).data(), code.modules[index].size() - 1);
  for (const CodePoint point : patch->points) {
    WatchedPoint& watched = code.points.at(code.point_count++);
    watched.point = point;
    watched.is_of_a_line = patch->points_of_lines.contains(point);
  }
}

std::vector<int> ProbeMemory::descriptors() const {
  std::vector all{control_.fd(), plan_.fd()};
  if (code_) all.push_back(code_->fd());
  return all;
}

}  // namespace streamcheck
