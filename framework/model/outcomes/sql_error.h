#pragma once

#include <string>

namespace streamcheck {

struct SqlError {
  std::string sqlstate;
  std::string message;
};

}  // namespace streamcheck
