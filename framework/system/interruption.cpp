#include "framework/system/interruption.h"

#include <atomic>
#include <csignal>

#include "framework/model/errors.h"

namespace streamcheck {
namespace {

std::atomic<int> received{0};

}  // namespace

void catch_interruptions() {
  struct sigaction action {};
  action.sa_handler = [](int signal) { received = signal; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // nohup and background jobs ask for some of these to be ignored.
    struct sigaction inherited {};
    sigaction(signal, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
}

void end_at_interruptions() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (signal(number, SIG_DFL) == SIG_IGN) signal(number, SIG_IGN);
  }
  stop_if_interrupted();
}

void survive_the_file_size_limit() {
  // Unlike SIG_IGN, a handler is not passed on to the programs that we start.
  signal(SIGXFSZ, [](int) {});
}

void stop_if_interrupted() {
  if (received != 0) throw Interrupted();
}

int interrupted_status() {
  return 128 + received;
}

}  // namespace streamcheck
