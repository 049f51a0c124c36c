#pragma once

#include "framework/export/stock_case.h"

namespace streamcheck {

// A test for PostgreSQL's own tree, whose one assertion fails while the bug is there.
std::string tap_test(const StockCase& plain);

// A Perl expression for exactly this text.
std::string perl_text(const std::string& text);

}  // namespace streamcheck
