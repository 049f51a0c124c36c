// Reports the stack of a process that crashes, or that the driver asks because it hangs. It also
// names the function of a crash in the log, so that two crashes are two findings.
#include <dlfcn.h>
#include <execinfo.h>
#include <unistd.h>

#include <csignal>

#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/watch/callback_origins.h"

namespace streamcheck::probe {
namespace {

constexpr int frames_of_the_signal = 2;
std::array<void*, std::tuple_size_v<decltype(StackReport::frames)>> own_frames;

// The first frame is at its instruction. The others are just past a call.
void report_stack(int count) {
  StackReport& report = control->stack;
  if (report.is_taken.exchange(true)) return;
  for (int index = frames_of_the_signal; index < count; ++index) {
    describe_origin(static_cast<char*>(own_frames[index]) - (index > frames_of_the_signal ? 1 : 0),
                    report.frames[index - frames_of_the_signal]);
  }
  report.depth = std::max(0, count - frames_of_the_signal);
}

void on_request(int /*number*/) {
  const int errno_before = errno;
  report_stack(backtrace(own_frames.data(), own_frames.size()));
  errno = errno_before;
}

// Only exported functions have names here, so a private one goes by its caller's.
void on_crash(int number, siginfo_t* cause, void* /*context*/) {
  const int count = backtrace(own_frames.data(), own_frames.size());
  report_stack(count);
  const bool was_sent = cause->si_code <= 0;
  for (int index = frames_of_the_signal; index < count && !was_sent; ++index) {
    Dl_info found{};
    if (dladdr(own_frames[index], &found) == 0 || found.dli_sname == nullptr) continue;
    dprintf(STDERR_FILENO, "%s%s\n", crash_site_prefix, found.dli_sname);
    break;
  }
  raise(number);
}

const Installer stacks_installer([] {
  // The first call loads a library, which a signal handler must not.
  backtrace(own_frames.data(), 1);
  struct sigaction action {};
  action.sa_sigaction = on_crash;
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_SIGINFO);
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGABRT}) {
    // A sanitizer has a handler of its own.
    struct sigaction before {};
    sigaction(number, nullptr, &before);
    if (before.sa_handler == SIG_DFL) sigaction(number, &action, nullptr);
  }
  action.sa_handler = on_request;
  action.sa_flags = SA_RESTART;
  sigaction(stack_signal, &action, nullptr);
});

}  // namespace
}  // namespace streamcheck::probe
