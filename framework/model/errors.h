#pragma once

#include <stdexcept>
#include <string>

namespace streamcheck {

// The user or the environment stands in the way: exit status 2. A bug in PostgreSQL is a Finding,
// and a bug of ours is a std::logic_error.
class CannotTest : public std::runtime_error {
 public:
  CannotTest(const std::string& cause, const std::string& remedy)
      : std::runtime_error(cause + "\n  " + remedy) {}
};

// The user pressed Ctrl-C or sent SIGTERM.
class Interrupted : public std::exception {};

}  // namespace streamcheck
