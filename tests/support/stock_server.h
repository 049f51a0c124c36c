#pragma once

#include "framework/server/connection.h"
#include "framework/server/server_environment.h"

namespace streamcheck {

// A new cluster of the environment's install that loads none of our libraries.
class StockCluster {
 public:
  StockCluster(const ServerEnvironment& environment, std::vector<std::string> options);

  void restart();
  std::unique_ptr<Connection> connect() const;
  Finished psql(const std::filesystem::path& script) const;

 private:
  const ServerEnvironment& environment_;
  std::filesystem::path folder_;
  Command command_;
  Descriptor log_;
  std::optional<Process> postmaster_;
};

}  // namespace streamcheck
