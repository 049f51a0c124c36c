#pragma once

#include "framework/model/cases/case.h"

namespace streamcheck {

// Such as "block 3 of t's vm fork", for the address of a fault or an event.
std::string block_named_by(const Values& address);

// A sentence, without its full stop.
std::string fault_in_words(const Entry& fault);

}  // namespace streamcheck
