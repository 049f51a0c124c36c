#pragma once

#include "framework/export/stock_case.h"

namespace streamcheck {

// Quiet up to the last step, where it says what is due and shows what the server gives. Throws
// CannotTest for a case with a fault or an actor.
std::string psql_script(const StockCase& plain);

}  // namespace streamcheck
