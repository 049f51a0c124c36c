// The answers that a patch's author wants first.
#pragma once

#include "framework/model/summaries/summary.h"

namespace streamcheck {

struct OverviewLine {
  std::string topic;
  std::string text;
  bool is_a_command = false;
};

// What is wrong, where, how much was tested, what became of the I/O, and what to type next.
std::vector<OverviewLine> overview_of(const Summary& summary);

std::string overview_text(const Summary& summary);

}  // namespace streamcheck
