#pragma once

#include "framework/probe/server_api.h"

namespace streamcheck::probe {

// Visits the descriptor of each buffer, shared or local, that holds a block of this file.
template <typename Visit>
void for_each_buffer_of(RelFileNumber file, Visit visit) {
  for (int index = 0; index < NBuffers; ++index) {
    BufferDesc* descriptor = GetBufferDescriptor(index);
    if (descriptor->tag.relNumber == file) visit(descriptor);
  }
  for (int index = 0; index < NLocBuffer; ++index) {
    BufferDesc* descriptor = GetLocalBufferDescriptor(index);
    if (descriptor->tag.relNumber == file) visit(descriptor);
  }
}

// Safe in mid-scan. Local buffers stay, as the server has no way to evict one.
void evict_unpinned(RelFileNumber file);

// For when no backend uses the relation. Also clears what failed reads have left.
void evict_all(Relation relation);

// Makes every shared buffer as good a victim as any other, so that what a run leaves cached does
// not depend on the runs before it.
void forget_buffer_usage();

}  // namespace streamcheck::probe
