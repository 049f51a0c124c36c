#pragma once

#include "framework/server/server.h"

namespace streamcheck {

// A cluster on its own copy of the template, of which nothing that it has written is left
// afterwards.
class ThrowawayCluster {
 public:
  // `settings` are as Server::supported() gives them. They come on top of those that every
  // throwaway cluster has.
  ThrowawayCluster(const Server& server, const Settings& settings);
  ThrowawayCluster(const ThrowawayCluster&) = delete;
  ThrowawayCluster& operator=(const ThrowawayCluster&) = delete;
  ~ThrowawayCluster();

  // Far quicker than a new copy. Gives false if the server didn't stop cleanly.
  bool restart(const Settings& settings);

  Cluster& operator*() { return *cluster_; }
  Cluster* operator->() { return &*cluster_; }

 private:
  void start(Settings settings);

  const Server& server_;
  std::filesystem::path folder_;
  std::optional<Cluster> cluster_;
};

}  // namespace streamcheck
