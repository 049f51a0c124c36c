#include "framework/system/unix_socket.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <cstring>

namespace streamcheck {
namespace {

constexpr int socket_flags = SOCK_CLOEXEC | SOCK_NONBLOCK;

Descriptor new_socket() {
  return Descriptor(or_throw(socket(AF_UNIX, SOCK_STREAM | socket_flags, 0), "make a socket"));
}

int call_with_address(decltype(connect)* call, const Descriptor& socket, const std::string& path) {
  sockaddr_un address{AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  return call(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address);
}

}  // namespace

Descriptor listen_at(const std::filesystem::path& path) {
  Descriptor listener = new_socket();
  or_throw(call_with_address(bind, listener, path), "make the socket " + path.string());
  std::filesystem::permissions(path, std::filesystem::perms::all);
  or_throw(listen(listener.get(), SOMAXCONN), "listen at " + path.string());
  return listener;
}

Descriptor accept_from(const Descriptor& listener) {
  return Descriptor(accept4(listener.get(), nullptr, nullptr, socket_flags));
}

Descriptor connect_to(const std::filesystem::path& path) {
  Descriptor connection = new_socket();
  return call_with_address(connect, connection, path) == 0 ? std::move(connection) : Descriptor();
}

void send_descriptors(const Descriptor& socket, std::string text,
                      const std::vector<int>& descriptors) {
  const std::size_t bytes = descriptors.size() * sizeof(int);
  std::vector<char> passed(CMSG_SPACE(bytes));
  iovec part{text.data(), text.size()};
  const msghdr message{.msg_iov = &part,
                       .msg_iovlen = 1,
                       .msg_control = passed.data(),
                       .msg_controllen = passed.size()};
  const cmsghdr header{CMSG_LEN(bytes), SOL_SOCKET, SCM_RIGHTS};
  std::memcpy(passed.data(), &header, sizeof header);
  std::memcpy(passed.data() + CMSG_LEN(0), descriptors.data(), bytes);
  sendmsg(socket.get(), &message, MSG_NOSIGNAL);
}

}  // namespace streamcheck
