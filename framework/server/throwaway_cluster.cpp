#include "framework/server/throwaway_cluster.h"

namespace streamcheck {
namespace {

// Nothing outside the data folder, no waiting for the disk, and a crash stays a crash.
const Settings throwaway_settings{{"dynamic_shared_memory_type", "mmap"},
                                  {"fsync", "off"},
                                  {"wal_init_zero", "off"},
                                  {"wal_recycle", "off"},
                                  {"backend_flush_after", "0"},
                                  {"checkpoint_flush_after", "0"},
                                  {"wal_writer_flush_after", "0"},
                                  {"restart_after_crash", "off"},
                                  {"log_checkpoints", "off"}};

}  // namespace

ThrowawayCluster::ThrowawayCluster(const Server& server, const Settings& settings)
    : server_(server), folder_(server.template_copies().take()) {
  start(settings);
}

void ThrowawayCluster::start(Settings settings) {
  settings.insert(throwaway_settings.begin(), throwaway_settings.end());
  cluster_.emplace(server_.environment(), folder_, settings, server_.patch());
  cluster_->plan().kinds_without_io_uring = server_.kinds_without_io_uring();
}

bool ThrowawayCluster::restart(const Settings& settings) {
  if (!cluster_->shut_down_cleanly()) return false;
  start(settings);
  return true;
}

ThrowawayCluster::~ThrowawayCluster() {
  cluster_.reset();
  server_.template_copies().give_back(folder_);
}

}  // namespace streamcheck
