#pragma once

#include "framework/model/errors.h"

namespace streamcheck {

// The message of the CannotTest that `attempt` throws, or "accepted".
template <typename Attempt>
std::string refusal_of(Attempt attempt) {
  try {
    attempt();
  } catch (const CannotTest& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace streamcheck
