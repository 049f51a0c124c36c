// Seeded bugs that leave every row right. There is one for each kind of thing that is observed.
#pragma once

#include "framework/probe/watch/stream.h"

namespace streamcheck::probe::mutants {

void in_callback(const Stream& stream);
void with_buffer(const Stream& stream, Buffer buffer);
void after_end(const Stream& stream);

}  // namespace streamcheck::probe::mutants
