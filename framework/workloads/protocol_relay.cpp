#include "framework/workloads/protocol_relay.h"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>

#include <cstring>

#include "framework/model/stable_hash.h"
#include "framework/system/unix_socket.h"

namespace streamcheck {
namespace {

// More than any target can hold.
constexpr std::size_t most_copy_bytes = 1U << 20U;

// Gives false at the end of the stream.
bool receive_into(const Descriptor& socket, std::string& unparsed, std::string& unsent) {
  static thread_local std::array<char, 65536> bytes;
  const ssize_t length = recv(socket.get(), bytes.data(), bytes.size(), 0);
  if (length <= 0) return length < 0 && (errno == EAGAIN || errno == EINTR);
  unparsed.append(bytes.data(), length);
  unsent.append(bytes.data(), length);
  return true;
}

void send_some(const Descriptor& socket, std::string& unsent) {
  if (unsent.empty()) return;
  const ssize_t length = send(socket.get(), unsent.data(), unsent.size(), MSG_NOSIGNAL);
  if (length > 0) unsent.erase(0, length);
}

// A message has a type, unless it is a client's first, and then a length that counts itself.
template <typename Take>
void take_messages(std::string& bytes, bool& has_types, Take take) {
  std::string_view rest = bytes;
  for (std::uint32_t length = 0; rest.size() > sizeof length; has_types = true) {
    const std::size_t type_bytes = has_types ? 1 : 0;
    std::memcpy(&length, rest.data() + type_bytes, sizeof length);
    const std::size_t end = type_bytes + std::max<std::size_t>(ntohl(length), sizeof length);
    if (rest.size() < end) break;
    if (has_types) take(rest.front(), rest.substr(1 + sizeof length, end - 1 - sizeof length));
    rest.remove_prefix(end);
  }
  bytes.erase(0, bytes.size() - rest.size());
}

std::string first_string_in(std::string_view body) {
  return std::string(body.substr(0, body.find('\0')));
}

SqlError error_in(std::string_view body) {
  SqlError error;
  while (body.size() > 1) {
    const std::string value = first_string_in(body.substr(1));
    if (body.front() == 'C') error.sqlstate = value;
    if (body.front() == 'M') error.message = value;
    body.remove_prefix(std::min(body.size(), value.size() + 2));
  }
  return error;
}

}  // namespace

ProtocolRelay::ProtocolRelay(const std::filesystem::path& own_socket,
                             std::filesystem::path server_socket)
    : server_socket_(std::move(server_socket)), listener_(listen_at(own_socket)) {}

void ProtocolRelay::pass_on_what_has_come() {
  constexpr int patience_ms = 2;
  std::vector<pollfd> watched{{listener_.get(), POLLIN, 0}};
  const auto watch = [&](const Descriptor& socket, const Direction& towards) {
    watched.push_back(
        {socket.get(), static_cast<short>(POLLIN | (towards.unsent.empty() ? 0 : POLLOUT)), 0});
  };
  for (const Link& link : links_) {
    watch(link.client, link.to_client);
    watch(link.server, link.to_server);
  }
  if (poll(watched.data(), watched.size(), patience_ms) <= 0) return;
  links_.remove_if([&](Link& link) { return !serve(link); });
  if (watched.front().revents != 0)
    links_.push_back({++links_made_, accept_from(listener_), connect_to(server_socket_)});
}

bool ProtocolRelay::serve(Link& link) {
  const bool has_client = receive_into(link.client, link.to_server.unparsed, link.to_server.unsent);
  take_messages(link.to_server.unparsed, link.has_started,
                [&](char type, std::string_view body) { take_from_client(link, type, body); });
  send_some(link.server, link.to_server.unsent);

  const bool has_server = receive_into(link.server, link.to_client.unparsed, link.to_client.unsent);
  bool has_types = true;
  take_messages(link.to_client.unparsed, has_types,
                [&](char type, std::string_view body) { take_from_server(link, type, body); });
  send_some(link.client, link.to_client.unsent);
  if (has_client && has_server) return true;
  end_as_lost(link);
  return false;
}

void ProtocolRelay::take_from_client(Link& link, char type, std::string_view body) {
  // A query, the start of one in the extended protocol, or a call of a large object function.
  if (!link.statement && std::string_view("QPBF").find(type) != std::string_view::npos) {
    link.statement = {link.number, type == 'Q' ? first_string_in(body) : ""};
    on_begin();
  } else if (type == 'd' && link.statement && link.statement->copy_data &&
             link.statement->copy_data->size() < most_copy_bytes) {
    link.statement->copy_data->append(body);
  }
}

void ProtocolRelay::take_from_server(Link& link, char type, std::string_view body) {
  if (!link.statement) return;
  SeenStatement& statement = *link.statement;
  if (type == 'G') statement.copy_data.emplace();
  if (type == 'C') statement.tag = first_string_in(body);
  if (type == 'E') statement.error = error_in(body);
  if (type == 'D' || type == 'd') statement.digest = stable_hash(body, statement.digest);
  if (type == 'E' || type == 'N')
    statement.digest = stable_hash(error_in(body).message, statement.digest);
  if (type != 'Z') return;
  statement.leaves_a_transaction_open = body != "I";
  on_end(*std::exchange(link.statement, std::nullopt));
}

void ProtocolRelay::end_as_lost(Link& link) {
  if (!link.statement) return;
  link.statement->is_lost = true;
  on_end(*std::exchange(link.statement, std::nullopt));
}

void ProtocolRelay::close_all() {
  for (Link& link : links_) end_as_lost(link);
  links_.clear();
}

}  // namespace streamcheck
