// What the steps have changed in the catalogs and the statistics, and left behind in the backend.
#pragma once

#include "framework/probe/rows.h"

namespace streamcheck::probe {

void note_the_state_before_the_steps();

// Rows of "KIND<tab>WHAT<tab>VALUE".
void add_aftermath(const Rows& rows);

}  // namespace streamcheck::probe
