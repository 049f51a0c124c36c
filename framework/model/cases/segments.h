// A fixture is told the size of the server's segments. That is no part of a saved case, which may
// be replayed on another build.
#pragma once

#include "framework/model/cases/case.h"

namespace streamcheck {

inline constexpr Number usual_segment_blocks = 131'072;

inline Values with_segment_blocks(Values fixture, Number blocks) {
  if (blocks < usual_segment_blocks) fixture["segment_blocks"] = blocks;
  return fixture;
}

inline Number segment_blocks_of(const Values& fixture) {
  return fixture.number_or("segment_blocks", usual_segment_blocks);
}

}  // namespace streamcheck
