#pragma once

#include "framework/workloads/recording.h"

namespace streamcheck {

// Fills in `words`, and `text` or `obstacle`. A target stands alone, so the data that a COPY takes
// from a file in `working_folder` becomes a part of its text.
void add_standalone_text(RecordedStatement& statement, const std::filesystem::path& working_folder);

}  // namespace streamcheck
