#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace streamcheck {

// A place in the server's machine code: the same in every process, unlike its address.
struct CodeLocation {
  std::string module;
  std::uint64_t offset = 0;

  auto operator<=>(const CodeLocation&) const =
      default;  // NOLINT(modernize-use-nullptr): false alarm
};

// The same in the source.
struct Frame {
  std::string function;
  std::string file;  // from the top of the tree; empty without line tables
  int line = 0;
};
using Frames = std::vector<Frame>;

}  // namespace streamcheck
