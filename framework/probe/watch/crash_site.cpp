// Names the function in which a process crashes, so that two crashes are two findings.
#include <dlfcn.h>
#include <execinfo.h>
#include <unistd.h>

#include <csignal>

#include "framework/model/shared_with_probe/control.h"
#include "framework/probe/hooks/hook.h"

namespace streamcheck::probe {
namespace {

std::array<void*, 16> crash_frames;

// Only exported functions have names here, so a private one goes by its caller's.
void on_crash(int number, siginfo_t* cause, void* /*context*/) {
  constexpr int frames_of_the_signal = 2;
  const bool was_sent = cause->si_code <= 0;
  const int count = was_sent ? 0 : backtrace(crash_frames.data(), crash_frames.size());
  for (int index = frames_of_the_signal; index < count; ++index) {
    Dl_info found{};
    if (dladdr(crash_frames[index], &found) == 0 || found.dli_sname == nullptr) continue;
    dprintf(STDERR_FILENO, "%s%s\n", crash_site_prefix, found.dli_sname);
    break;
  }
  raise(number);
}

const Installer crash_site_installer([] {
  // The first call loads a library, which a signal handler must not.
  backtrace(crash_frames.data(), 1);
  struct sigaction action {};
  action.sa_sigaction = on_crash;
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_SIGINFO);
  for (const int number : {SIGSEGV, SIGBUS, SIGILL}) {
    // A sanitizer has a handler of its own.
    struct sigaction before {};
    sigaction(number, nullptr, &before);
    if (before.sa_handler == SIG_DFL) sigaction(number, &action, nullptr);
  }
});

}  // namespace
}  // namespace streamcheck::probe
