// Some known bugs corrupt memory, and so have no one symptom. They are told by what the case did.
#pragma once

#include "framework/model/outcomes/outcome.h"

namespace streamcheck {

struct Circumstance {
  std::string name;
  bool (*holds)(const std::vector<TraceRecord>& stream);
};

const std::vector<Circumstance>& all_circumstances();

// Does it hold for any real stream of the streamified side?
bool is_under(const Execution& execution, const std::string& circumstance);

}  // namespace streamcheck
