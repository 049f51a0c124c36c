#include "tests/support/stock_server.h"

#include <fcntl.h>

#include <thread>

namespace streamcheck {

using namespace std::chrono_literals;

StockCluster::StockCluster(const ServerEnvironment& environment, std::vector<std::string> options)
    : environment_(environment),
      folder_(environment.fresh_path()),
      log_(open("/dev/null", O_WRONLY | O_CLOEXEC)) {
  const std::filesystem::path& bin = environment.install().bin_folder;
  environment.run({bin / "initdb", "--pgdata", folder_, "--no-sync", "--data-checksums",
                   "--auth=trust", "--no-locale", "--username", superuser_name});
  options.insert(options.begin(), {bin / "postgres", "-D", folder_, "-k", folder_, "-h", "", "-F"});
  command_ = environment.command(options);
  command_.output_fd = command_.error_fd = log_.get();
  command_.death_signal = SIGINT;
  restart();
}

void StockCluster::restart() {
  postmaster_.emplace(command_);
  while (!connect()) {
    if (postmaster_->wait_for(2ms)) throw std::runtime_error("the stock server does not start");
  }
}

std::unique_ptr<Connection> StockCluster::connect() const {
  return Connection::open(folder_);
}

Finished StockCluster::psql(const std::filesystem::path& script) const {
  return run_to_end({{environment_.install().bin_folder / "psql", "-X", "-h", folder_, "-p", "5432",
                      "-U", superuser_name, "-f", script}});
}

}  // namespace streamcheck
