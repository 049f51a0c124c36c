#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "framework/server/row_collector.h"

struct pg_conn;
struct pg_result;

namespace streamcheck {

inline constexpr const char* superuser_name = "postgres";
inline constexpr const char* database_name = "postgres";

// The user's PGOPTIONS, PGSERVICE and the like are meant for other servers. Call before any thread
// starts.
void ignore_libpq_environment();

// Never blocks, so that one thread can serve two connections and the probe's logs.
class Connection {
 public:
  // Gives null if the server doesn't accept it (yet).
  static std::unique_ptr<Connection> open(const std::filesystem::path& socket_folder);

  explicit Connection(pg_conn* connection);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  void send(const std::string& sql, LongResult long_result = LongResult::kept_whole);

  // Takes in what has arrived. Gives the result once it is whole, or the connection is lost.
  std::optional<Result> receive();

  [[nodiscard]] bool busy() const { return pending_.has_value(); }
  [[nodiscard]] std::size_t bytes_received() const { return pending_ ? pending_->bytes() : 0; }
  [[nodiscard]] bool lost() const;
  [[nodiscard]] bool in_transaction() const;
  [[nodiscard]] int socket() const;
  [[nodiscard]] int backend_pid() const;

  std::vector<std::string> take_warnings();

 private:
  static void take_notice(void* connection, const pg_result* notice);

  pg_conn* connection_;
  std::optional<RowCollector> pending_;
  std::optional<std::string> copy_data_;
  std::optional<SqlError> error_;
  std::string tags_;
  Rows notices_;
  std::vector<std::string> warnings_;
};

}  // namespace streamcheck
