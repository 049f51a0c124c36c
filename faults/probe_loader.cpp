// Brings the probe into a server that the command of `exec` starts, whatever its configuration
// says.

#include <dlfcn.h>
#include <sys/stat.h>

#include <cstdlib>

#include "faults/plan.h"

namespace streamcheck::faults {
namespace {

bool is_running(const char* program) {
  struct stat wanted {};
  struct stat own {};
  return stat(program, &wanted) == 0 && stat("/proc/self/exe", &own) == 0 &&
         wanted.st_dev == own.st_dev && wanted.st_ino == own.st_ino;
}

[[gnu::constructor]] void load_probe() {
  const char* probe = std::getenv(probe_variable);
  const char* program = std::getenv(program_variable);
  if (probe == nullptr || program == nullptr || !is_running(program)) return;
  if (void* library = dlopen(probe, RTLD_NOW | RTLD_GLOBAL))
    reinterpret_cast<void (*)()>(dlsym(library, "streamcheck_join_the_postmaster"))();
}

}  // namespace
}  // namespace streamcheck::faults
