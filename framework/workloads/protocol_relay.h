// Stands between psql and the server, passes every byte on, and tells where each statement begins
// and ends. The server has not seen a statement when the first is told, and psql has not seen its
// end when the second is.
#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <optional>

#include "framework/model/outcomes/sql_error.h"
#include "framework/system/descriptor.h"

namespace streamcheck {

struct SeenStatement {
  int connection = 0;
  std::string sql;  // empty unless it came as a simple query
  std::optional<std::string> copy_data;
  std::string tag;  // of its last command
  std::optional<SqlError> error;
  std::uint64_t digest = 0;  // of its rows and messages
  bool leaves_a_transaction_open = false;
  bool is_lost = false;  // it never ended
};

class ProtocolRelay {
 public:
  ProtocolRelay(const std::filesystem::path& own_socket, std::filesystem::path server_socket);

  // Waits for a moment at most.
  void pass_on_what_has_come();
  // Ends every connection, and the statement that it has.
  void close_all();

  std::function<void()> on_begin;
  std::function<void(SeenStatement)> on_end;

 private:
  struct Direction {
    std::string unparsed;
    std::string unsent;
  };
  struct Link {
    int number;
    Descriptor client;
    Descriptor server;
    Direction to_server;
    Direction to_client;
    bool has_started = false;
    std::optional<SeenStatement> statement;
  };

  bool serve(Link& link);
  void take_from_client(Link& link, char type, std::string_view body);
  void take_from_server(Link& link, char type, std::string_view body);
  void end_as_lost(Link& link);

  std::filesystem::path server_socket_;
  Descriptor listener_;
  std::list<Link> links_;
  int links_made_ = 0;
};

}  // namespace streamcheck
