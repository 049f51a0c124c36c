// The code in and around a patch's functions. Which of it has run tells which way each branch went,
// and how near a case came to a changed line that has not run.
#pragma once

#include "framework/patch/source_code.h"

namespace streamcheck {

struct Surroundings {
  Places inside;   // the basic blocks of the functions that have one of the places
  Places callers;  // those of the functions that call them, where those are few
  std::set<std::pair<Place, Place>> edges;  // from and to, between all of those and the places
};

Surroundings surroundings_of(const Places& places);

}  // namespace streamcheck
