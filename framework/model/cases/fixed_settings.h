// The settings that every case runs under, unless it has its own value for one.
#pragma once

#include "framework/model/cases/case.h"

namespace streamcheck {

inline constexpr Number default_pool_blocks = 4096;

// Few process slots, which leaves each backend a real share of a small pool.
inline const Settings pool_settings{{"shared_buffers", std::to_string(default_pool_blocks)},
                                    {"max_connections", "5"},
                                    {"superuser_reserved_connections", "0"},
                                    {"autovacuum_max_workers", "1"},
                                    {"autovacuum_worker_slots", "1"},
                                    {"max_worker_processes", "4"},
                                    {"max_wal_senders", "0"},
                                    {"io_max_combine_limit", "128"}};

// Rows come in one order, and from one process, unless a step asks otherwise.
inline const Settings planner_settings{{"synchronize_seqscans", "off"},
                                       {"max_parallel_workers_per_gather", "0"},
                                       {"max_parallel_maintenance_workers", "0"},
                                       {"jit", "off"}};

// No background process may touch a buffer or take a snapshot: a stray pin changes what VACUUM
// does. An actor's checkpoint must leave the WAL of the steps, which is read after them.
inline const Settings quiet_settings{{"autovacuum", "off"},
                                     {"bgwriter_lru_maxpages", "0"},
                                     {"checkpoint_timeout", "86400"},
                                     {"max_wal_size", "100000"},
                                     {"wal_keep_size", "256"},
                                     {"max_logical_replication_workers", "0"},
                                     {"io_worker_launch_interval", "1"},
                                     {"search_path", "public, streamcheck"},
                                     {"log_min_messages", "log"},
                                     {"log_min_error_statement", "panic"}};

}  // namespace streamcheck
