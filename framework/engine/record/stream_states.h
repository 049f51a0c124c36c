// The states of a stream that the monitor can tell from outside.
#pragma once

#include <bitset>

#include "framework/model/outcomes/outcome.h"

namespace streamcheck {

enum class StreamState {
  fast_path_entered,
  fast_path_left,
  split_read,
  forwarded_pins,
  several_ios,
  queue_wrapped,
  pin_limit_reached,
  allowance_used_up,
  reset_with_io,
  end_with_io,
  retry_after_short_read,
  error_in_look_ahead,
  local_allowance_used_up,
  out_of_io_handles,
  worker_queue_full,
  out_of_descriptors,
};
inline constexpr std::array stream_state_names{"fast-path-entered",
                                               "fast-path-left",
                                               "split-read",
                                               "forwarded-pins",
                                               "several-ios",
                                               "queue-wrapped",
                                               "pin-limit-reached",
                                               "allowance-used-up",
                                               "reset-with-io",
                                               "end-with-io",
                                               "retry-after-short-read",
                                               "error-in-look-ahead",
                                               "local-allowance-used-up",
                                               "out-of-io-handles",
                                               "worker-queue-full",
                                               "out-of-descriptors"};

// Those in which something has run out. A search of stream-api must meet each, if it has I/O
// workers.
inline constexpr std::array shortages{
    StreamState::allowance_used_up, StreamState::local_allowance_used_up,
    StreamState::out_of_io_handles, StreamState::worker_queue_full,
    StreamState::out_of_descriptors};

using StreamStates = std::bitset<stream_state_names.size()>;

// Of the streamified side, in all the runs that were made for this execution.
StreamStates stream_states_of(const Execution& execution);

}  // namespace streamcheck
