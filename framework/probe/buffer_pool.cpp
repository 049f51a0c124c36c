#include "framework/probe/buffer_pool.h"

#include "framework/probe/versions.h"

namespace streamcheck::probe {

void evict_unpinned(RelFileNumber file) {
  for_each_buffer_of(file, [](BufferDesc* descriptor) {
    const Buffer buffer = BufferDescriptorGetBuffer(descriptor);
    if (!BufferIsLocal(buffer)) evict_shared_buffer(buffer);
  });
}

void evict_all(Relation relation) {
  FlushRelationBuffers(relation);
  SMgrRelation storage = RelationGetSmgr(relation);
  DropRelationsAllBuffers(&storage, 1);
}

void forget_buffer_usage() {
  for (int index = 0; index < NBuffers; ++index) {
    BufferDesc* descriptor = GetBufferDescriptor(index);
    if ((buffer_state(descriptor) & BUF_USAGECOUNT_MASK) != 0) clear_usage_count(descriptor);
  }
}

}  // namespace streamcheck::probe

SQL_FUNCTION(streamcheck_evict) {
  Relation relation = relation_open(PG_GETARG_OID(0), AccessShareLock);
  streamcheck::probe::evict_unpinned(relation->rd_locator.relNumber);
  relation_close(relation, AccessShareLock);
  PG_RETURN_VOID();
}
