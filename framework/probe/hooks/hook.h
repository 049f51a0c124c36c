#pragma once

#include <dlfcn.h>

#include "framework/probe/hooks/detour.h"
#include "framework/probe/server_api.h"

namespace streamcheck::probe {

void* place_hook(const char* name, void* function, void* replacement);

// Sends calls of `function` to `replacement`, and gives the way to the original.
template <typename Function>
Function* hook(const char* name, Function* function, std::type_identity_t<Function>* replacement) {
  return reinterpret_cast<Function*>(
      place_hook(name, reinterpret_cast<void*>(function), reinterpret_cast<void*>(replacement)));
}

// A minor release or a patch may have added it, so no version number tells.
template <typename Function>
Function* hook_if_present(const char* name, Function* replacement) {
  auto* function = reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
  return function != nullptr ? hook(name, function, replacement) : nullptr;
}

// Calls `then` after each call of a function whose arguments differ between releases.
template <void (*then)(), typename Result, typename... Arguments>
static void hook_after(const char* name, Result (*function)(Arguments...)) {
  static Result (*real)(Arguments...);
  real = hook(name, function, [](Arguments... arguments) {
    if constexpr (std::is_void_v<Result>) {
      real(arguments...);
      then();
    } else {
      const Result result = real(arguments...);
      then();
      return result;
    }
  });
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
