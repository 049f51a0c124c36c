#pragma once

#include <string>

namespace streamcheck {

// Fit for the content or a quoted attribute of HTML and of XML, whatever bytes it holds.
std::string escaped(const std::string& text);

}  // namespace streamcheck
