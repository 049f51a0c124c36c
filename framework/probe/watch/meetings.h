#pragma once

#include "framework/probe/server_api.h"

namespace streamcheck::probe {

// Called before these blocks are read. Records a held read that covers one of them, and gives true
// if that is another actor's.
bool record_meeting(std::int8_t relation, BlockNumber first, int count);

}  // namespace streamcheck::probe
