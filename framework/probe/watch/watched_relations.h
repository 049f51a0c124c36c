// The relations that a case names, and their indexes in Control::relations and the fault plan.
#pragma once

#include "framework/probe/server_api.h"

namespace streamcheck::probe {

// Gives faults::no_relation for any other. A relation that the steps create is recognised by name.
std::int8_t watched_index(Relation relation);
std::int8_t watched_index(const RelFileLocator& file);

// Gives null if it doesn't exist now. "NAME:toast" is NAME's TOAST table.
Relation open_watched(int index);

template <typename Visit>
void for_each_watched(int count, Visit visit) {
  for (int index = 0; index < count; ++index) {
    if (Relation relation = open_watched(index)) {
      visit(index, relation);
      relation_close(relation, AccessShareLock);
    }
  }
}

}  // namespace streamcheck::probe
