#pragma once

#include "framework/export/stock_case.h"

namespace streamcheck {

// For a mail, where no script can show it.
std::string case_in_words(const Execution& execution, const Target& target, const Failure& failure,
                          const StockServer& server);

}  // namespace streamcheck
