// What the driver calls before and after the steps of every run.

#include "framework/probe/buffer_pool.h"
#include "framework/probe/direct_reads.h"
#include "framework/probe/driver_link.h"
#include "framework/probe/events.h"
#include "framework/probe/pin_counter.h"
#include "framework/probe/versions.h"
#include "framework/probe/watched_relations.h"

extern "C" {
#include "common/pg_prng.h"
}

namespace streamcheck::probe {
namespace {

void warm(int index, Relation relation) {
  for (int range_index = 0; range_index < control->cached_count; ++range_index) {
    const ArmedRange& range = control->cached[range_index];
    if (range.relation != index) continue;
    for (uint64 step = 0; step < range.count; ++step) {
      const uint64 block = range.first + step * range.stride;
      if (block >= control->relations[index].blocks) break;
      ReleaseBuffer(read_unobserved(relation, MAIN_FORKNUM, block, nullptr));
    }
  }
}

bool started_cached(int index, BlockNumber block) {
  const ArmedRange* first = control->cached.data();
  return std::any_of(first, first + control->cached_count, [&](const ArmedRange& range) {
    return range.relation == index && block >= range.first &&
           (block - range.first) % range.stride == 0 &&
           (block - range.first) / range.stride < range.count;
  });
}

bool is_pinned(BufferDesc* descriptor) {
  const Buffer buffer = BufferDescriptorGetBuffer(descriptor);
  if (BufferIsLocal(buffer)) return LocalRefCount[-buffer - 1] > 0;
  return BUF_STATE_GET_REFCOUNT(buffer_state(descriptor)) > 0;
}

void inspect(int index) {
  WatchedRelation& watched = control->relations[index];
  watched.newly_cached = 0;
  if (plan->file_numbers[index] == 0) return;
  for_each_buffer_of(plan->file_numbers[index], [&](BufferDesc* descriptor) {
    // A stream that raised an error leaves its reads in flight, and each holds a pin until done.
    wait_for_io_on(descriptor);
    control->pins_left += is_pinned(descriptor) ? 1 : 0;
    // A copy of the database has the same file numbers.
    const bool cached = descriptor->tag.dbOid == MyDatabaseId &&
                        (buffer_state(descriptor) & BM_VALID) != 0 &&
                        BufTagGetForkNum(&descriptor->tag) == MAIN_FORKNUM;
    if (cached && !started_cached(index, descriptor->tag.blockNum)) ++watched.newly_cached;
  });
}

}  // namespace
}  // namespace streamcheck::probe

using namespace streamcheck::probe;

// ANALYZE samples with this generator, and GiST and SP-GiST break ties with it.
SQL_FUNCTION(streamcheck_seed) {
  pg_prng_seed(&pg_global_prng_state, 1);
  PG_RETURN_VOID();
}

// Binds the watched relations to their files and, if asked, sets up the cache.
SQL_FUNCTION(streamcheck_prepare) {
  const bool resets_cache = PG_GETARG_BOOL(0);
  if (resets_cache) forget_buffer_usage();
  for (auto& file_number : plan->file_numbers) file_number = 0;
  for_each_watched(control->relation_count, [&](int index, Relation relation) {
    plan->file_numbers[index] = relation->rd_locator.relNumber;
    control->relations[index].blocks = RelationGetNumberOfBlocks(relation);
    if (!resets_cache) return;
    evict_all(relation);
    warm(index, relation);
  });
  plan->segment_blocks = RELSEG_SIZE;
  control->shared_pool = {NBuffers, fair_share_of_pins(), 0};
  control->local_pool = {num_temp_buffers, num_temp_buffers / 4, 0};
  restart_pin_count();
  return streamcheck_seed(fcinfo);
}

SQL_FUNCTION(streamcheck_inspect) {
  forget_events();
  control->pins_left = 0;
  for (int index = 0; index < control->relation_count; ++index) inspect(index);
  for_each_watched(control->relation_count, [](int index, Relation relation) {
    control->relations[index].blocks = RelationGetNumberOfBlocks(relation);
  });
  PG_RETURN_VOID();
}
