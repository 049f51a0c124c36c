// What read_stream.h promises of a stream's flags, and PostgreSQL's manual of its I/O settings.
#pragma once

#include "framework/evidence/runs.h"
#include "framework/model/verdicts/property.h"

namespace streamcheck::properties {

Verdict fits_its_flags_and_settings(const StreamTrace& stream);

}  // namespace streamcheck::properties
