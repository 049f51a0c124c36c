// The two ways into a server: as a preloaded library of ours, or through the fault library into one
// that somebody else has started.
#include <sys/socket.h>
#include <sys/un.h>

#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/versions.h"
#include "framework/probe/watch/code_points.h"

namespace streamcheck::probe {
namespace {

void start_watching() {
  attach_to_driver();
  Installer::run_all();
  share_patched_code();
}

// The connection stays open in all of the server's processes, so the driver sees when they are
// gone.
bool receive_memory(Name& method) {
  sockaddr_un address{AF_UNIX, {}};
  strlcpy(address.sun_path, getenv(driver_socket_variable), sizeof address.sun_path);
  const int driver = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connect(driver, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) return false;

  std::array<int, memory_fd_variables.size()> descriptors{};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof descriptors)> passed{};
  iovec text{method.data(), method.size() - 1};
  msghdr message{nullptr, 0, &text, 1, passed.data(), passed.size(), 0};
  if (recvmsg(driver, &message, MSG_CMSG_CLOEXEC) <= 0 || message.msg_controllen == 0) return false;
  std::memcpy(descriptors.data(), CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof descriptors);
  for (std::size_t index = 0; index < descriptors.size(); ++index)
    setenv(memory_fd_variables[index], psprintf("%d", descriptors[index]), 1);
  return true;
}

void (*real_preload)();

void preload() {
  real_preload();
  Name method{};
  if (!IsPostmasterEnvironment || !receive_memory(method)) return;
  // The server's own configuration goes first.
  if (SERVER_HAS_AIO) SetConfigOption("io_method", method.data(), PGC_POSTMASTER, PGC_S_ENV_VAR);
  start_watching();
}

}  // namespace
}  // namespace streamcheck::probe

extern "C" {
PG_MODULE_MAGIC;

void _PG_init() {  // NOLINT(clang-diagnostic-reserved-identifier): the server looks for this name
  streamcheck::probe::start_watching();
}

// It runs before main(), so it calls nothing of the server's.
[[gnu::visibility("default")]] void streamcheck_join_the_postmaster() {
  using namespace streamcheck::probe;
  static bool was_called = false;
  real_preload = reinterpret_cast<void (*)()>(
      place_detour(reinterpret_cast<void*>(process_shared_preload_libraries),
                   reinterpret_cast<void*>(preload), &was_called));
}
}
