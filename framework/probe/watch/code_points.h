#pragma once

namespace streamcheck::probe {

// Under --patch. It comes after every hook has been placed.
void share_patched_code();

}  // namespace streamcheck::probe
