#include "framework/server/connection.h"

#include <libpq-fe.h>

#include <array>
#include <cstdlib>
#include <utility>

#include "framework/evidence/server_message.h"
#include "framework/sql/lexer.h"

namespace streamcheck {
namespace {

std::string field(const PGresult* result, int code) {
  const char* text = PQresultErrorField(result, code);
  return text != nullptr ? text : "";
}

void take_in(const PGresult* part, RowCollector& rows, std::optional<SqlError>& error) {
  if (PQresultStatus(part) == PGRES_FATAL_ERROR && !error) {
    const std::string message = field(part, PG_DIAG_MESSAGE_PRIMARY);
    error = {field(part, PG_DIAG_SQLSTATE), message.empty() ? PQresultErrorMessage(part) : message};
  }
  for (int row = 0; row < PQntuples(part); ++row) {
    std::string text;
    for (int column = 0; column < PQnfields(part); ++column) {
      if (column > 0) text += '|';
      text += PQgetisnull(part, row, column) != 0 ? "\\N" : PQgetvalue(part, row, column);
    }
    rows.add(std::move(text));
  }
}

void send_copy_data(PGconn* connection, const std::optional<std::string>& data) {
  if (data) PQputCopyData(connection, data->data(), static_cast<int>(data->size()));
  PQputCopyEnd(connection, data ? nullptr : "no data follows this COPY");
}

// Each line counts as a row. Gives false if more is to come.
bool take_copy_data(PGconn* connection, RowCollector& rows) {
  char* line = nullptr;
  int length = 0;
  while ((length = PQgetCopyData(connection, &line, 1)) > 0) {
    rows.add(std::string(line, length - (line[length - 1] == '\n' ? 1 : 0)));
    PQfreemem(line);
  }
  return length != 0;
}

}  // namespace

void ignore_libpq_environment() {
  for (const char* name :
       {"PGSERVICE", "PGSERVICEFILE", "PGTZ", "PGDATESTYLE", "PGGEQO", "PGDATA"}) {
    unsetenv(name);
  }
  PQconninfoOption* options = PQconndefaults();
  for (const auto* option = options; option != nullptr && option->keyword != nullptr; ++option) {
    if (option->envvar != nullptr) unsetenv(option->envvar);
  }
  PQconninfoFree(options);
}

std::unique_ptr<Connection> Connection::open(const std::filesystem::path& socket_folder) {
  const std::array<const char*, 8> keys{
      "host", "port", "user", "dbname", "passfile", "client_encoding", "connect_timeout", nullptr};
  const std::array<const char*, 8> values{
      socket_folder.c_str(), "5432", superuser_name, database_name,
      "/nonexistent",        "UTF8", "60",           nullptr};
  auto connection = std::make_unique<Connection>(PQconnectdbParams(keys.data(), values.data(), 0));
  return connection->lost() ? nullptr : std::move(connection);
}

Connection::Connection(pg_conn* connection) : connection_(connection) {
  PQsetNoticeReceiver(connection_, take_notice, this);
}

void Connection::take_notice(void* connection, const PGresult* notice) {
  // A user's statement may raise any number.
  constexpr std::size_t most_kept = 10'000;
  Connection& self = *static_cast<Connection*>(connection);
  const std::string severity = field(notice, PG_DIAG_SEVERITY_NONLOCALIZED);
  const std::string message = field(notice, PG_DIAG_MESSAGE_PRIMARY);
  if (severity == "WARNING") self.warnings_.push_back(message);
  if (is_leak_warning(message) || self.notices_.size() == most_kept) return;
  const std::string detail = field(notice, PG_DIAG_MESSAGE_DETAIL);
  self.notices_.push_back(severity + ": " + message + (detail.empty() ? "" : " " + detail));
}

Connection::~Connection() {
  PQfinish(connection_);
}

void Connection::send(const std::string& sql, LongResult long_result) {
  pending_.emplace(long_result);
  auto [statement, copy_data] = sql::split_off_copy_data(sql);
  copy_data_ = std::move(copy_data);
  // Row by row, or libpq would drop the rows that came before an error.
  if (PQsendQuery(connection_, statement.c_str()) != 0) PQsetSingleRowMode(connection_);
}

std::optional<Result> Connection::receive() {
  PQconsumeInput(connection_);
  while (PQisBusy(connection_) == 0) {
    const std::unique_ptr<PGresult, decltype(&PQclear)> part(PQgetResult(connection_), PQclear);
    if (part) take_in(part.get(), *pending_, error_);
    if (part && PQresultStatus(part.get()) == PGRES_COMMAND_OK)
      tags_ += (tags_.empty() ? "" : "; ") + std::string(PQcmdStatus(part.get()));
    if (!part || lost()) {
      Result result =
          std::exchange(pending_, std::nullopt)->finish(std::exchange(error_, std::nullopt));
      result.tags = std::exchange(tags_, {});
      result.notices = std::exchange(notices_, {});
      return result;
    }
    const ExecStatusType status = PQresultStatus(part.get());
    if (status == PGRES_COPY_IN) send_copy_data(connection_, copy_data_);
    if (status == PGRES_COPY_OUT && !take_copy_data(connection_, *pending_)) break;
  }
  return std::nullopt;
}

bool Connection::lost() const {
  return PQstatus(connection_) != CONNECTION_OK;
}

bool Connection::in_transaction() const {
  return PQtransactionStatus(connection_) != PQTRANS_IDLE;
}

int Connection::socket() const {
  return PQsocket(connection_);
}

int Connection::backend_pid() const {
  return PQbackendPID(connection_);
}

std::vector<std::string> Connection::take_warnings() {
  return std::exchange(warnings_, {});
}

}  // namespace streamcheck
