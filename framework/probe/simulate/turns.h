// An actor's side of taking turns. The driver decides who has the turn, and a gate knows no policy.
#pragma once

namespace streamcheck::probe {

// Parks this backend while the turn is another's. It may have been woken by what that one did.
void await_turn();

// Gives the turn back to the driver, and parks.
void park_at_gate(int index);

// From here on the driver sees this backend's wait event, which it could not ask for while the
// backend waits.
void report_waits_to_driver();

}  // namespace streamcheck::probe
