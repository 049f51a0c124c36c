// The functions of ours that some SQL calls, for a server that does not have them.
#pragma once

#include "framework/model/cases/target.h"

namespace streamcheck {

struct HelperFunctions {
  std::vector<std::string> definitions;  // of those in SQL, each after the ones that it calls
  std::vector<std::string> names_in_c;   // which cannot be given away
};

HelperFunctions helper_functions_of(const std::string& sql, const Target& target);

}  // namespace streamcheck
