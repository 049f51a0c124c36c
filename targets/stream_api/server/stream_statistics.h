// What EXPLAIN reports of a stream from 19 on.
#pragma once

#include "framework/probe/versions.h"
#include "framework/probe/watch/stream.h"

#if SERVER_HAS_STREAM_STATS
extern "C" {
#include "executor/instrument_node.h"
}
#endif

namespace streamcheck::probe::stream_api {

#if SERVER_HAS_STREAM_STATS
struct StreamStatistics {
  IOStats counted;
  bool is_on;

  void collect_from(ReadStream* stream, bool is_wanted) {
    is_on = is_wanted;
    read_stream_enable_stats(stream, is_on ? &counted : nullptr);
  }

  // Null if they fit each other, and what the stream was seen to do.
  [[nodiscard]] const char* contradiction(const Stream& stream, uint64 least_buffers,
                                          uint64 most_buffers) const {
    if (!is_on) return nullptr;
    const SeenReads& seen = stream.seen;
    const uint32 pin_limit =
        stream.persistence == RELPERSISTENCE_TEMP ? GetLocalPinLimit() : GetPinLimit();
    if (counted.io_count != seen.reads || counted.io_nblocks != seen.blocks)
      return "other reads than the stream made";
    if (counted.wait_count < seen.waits || counted.wait_count > seen.reads - seen.needless_waits)
      return "other waits than the stream had";
    if (counted.prefetch_count < least_buffers || counted.prefetch_count > most_buffers)
      return "another number of buffers than the stream gave";
    if (counted.distance_capacity < 1 || counted.distance_max > counted.distance_capacity)
      return "a distance beyond the capacity";
    if (counted.distance_capacity > std::max<int64>(1, pin_limit))
      return "a capacity beyond the backend's pin limit";
    if (counted.distance_sum < counted.prefetch_count ||
        counted.distance_sum > counted.prefetch_count * counted.distance_max)
      return "a mean distance below 1 or beyond the maximum";
    return counted.io_count > counted.io_in_progress ? "a read that was never in progress"
                                                     : nullptr;
  }
};
#else
struct StreamStatistics {
  static void collect_from(ReadStream* /*stream*/, bool /*is_wanted*/) {}
  static const char* contradiction(const Stream& /*stream*/, uint64 /*least_buffers*/,
                                   uint64 /*most_buffers*/) {
    return nullptr;
  }
};
#endif

}  // namespace streamcheck::probe::stream_api
