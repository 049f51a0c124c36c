// While a test is recorded: which of the user's objects each statement looks up, changes and reads.
// That tells which earlier statements it needs.
#pragma once

#include "framework/probe/server_api.h"

namespace streamcheck::probe {

void note_direct_read_of(Relation relation);
// `relation` may be null.
void note_stream_on(Relation relation, std::uint8_t callback);

}  // namespace streamcheck::probe
