#pragma once

namespace streamcheck::probe {

// Call with no pin held. An aborted transaction drops its pins without our seeing it.
void restart_pin_count();

}  // namespace streamcheck::probe
