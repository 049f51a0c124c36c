#pragma once

namespace streamcheck::probe {

// Call with no pin held. An aborted transaction drops its pins without our seeing it.
void restart_pin_count();

// Never too many.
int buffers_pinned(bool temporary);

}  // namespace streamcheck::probe
