#pragma once

#include <stdexcept>
#include <string>
#include <system_error>

namespace streamcheck {

struct Problem {
  std::string cause;
  std::string remedy;
};

// The user or the environment stands in the way: exit status 2. A bug in PostgreSQL is a Finding,
// and a bug of ours is a std::logic_error.
class CannotTest : public std::runtime_error {
 public:
  CannotTest(const std::string& cause, const std::string& remedy)
      : std::runtime_error(cause + "\n  " + remedy), problem{cause, remedy} {}

  Problem problem;
};

// The same, for one target alone. The others can go on.
class TargetBroken : public CannotTest {
 public:
  using CannotTest::CannotTest;
};

// The user pressed Ctrl-C or sent SIGTERM.
class Interrupted : public std::exception {};

inline constexpr const char* raise_the_file_size_limit =
    "Raise `ulimit -f`, which also limits shared memory.";

inline Problem problem_of(const std::exception& error) {
  if (const auto* refusal = dynamic_cast<const CannotTest*>(&error)) return refusal->problem;
  if (const auto* failure = dynamic_cast<const std::system_error*>(&error)) {
    return {error.what(), failure->code() == std::errc::file_too_large
                              ? raise_the_file_size_limit
                              : "Check permissions, free space and resource limits."};
  }
  return {std::string("internal error: ") + error.what(),
          "Please report it, with the command line."};
}

}  // namespace streamcheck
