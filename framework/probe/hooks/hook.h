#pragma once

#include "framework/probe/hooks/detour.h"
#include "framework/probe/server_api.h"

namespace streamcheck::probe {

// Sends calls of `function` to `replacement`, and gives the way to the original.
template <typename Function>
Function* hook(const char* name, Function* function, std::type_identity_t<Function>* replacement) {
  void* original =
      place_detour(reinterpret_cast<void*>(function), reinterpret_cast<void*>(replacement));
  if (original == nullptr) elog(FATAL, "streamcheck cannot place its hook on %s", name);
  return reinterpret_cast<Function*>(original);
}

#define HOOK(function, replacement) ::streamcheck::probe::hook(#function, function, replacement)

// A function of a contrib module, which this loads. Gives null if the module is not installed.
PGFunction module_function(const char* module, const char* function);

// A static Installer has its function run once, in the postmaster, when the probe is loaded.
class Installer {
 public:
  explicit Installer(void (*install)()) noexcept;
  static void run_all();

 private:
  void (*install_)();
  const Installer* next_;
};

}  // namespace streamcheck::probe
