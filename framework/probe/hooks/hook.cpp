#include "framework/probe/hooks/hook.h"

#include <unistd.h>

#include "framework/probe/driver_link.h"

namespace streamcheck::probe {
namespace {

const Installer* first_installer = nullptr;

}  // namespace

void* place_hook(const char* name, void* function, void* replacement) {
  if (control->hook_count == max_hooks) elog(FATAL, "streamcheck has too many hooks");
  HookUse& use = control->hooks[control->hook_count++];
  strlcpy(use.name.data(), name, use.name.size());
  use.function = reinterpret_cast<std::uintptr_t>(function);
  void* original = place_detour(function, replacement, &use.was_called);
  if (original == nullptr) elog(FATAL, "streamcheck cannot place its hook on %s", name);
  return original;
}

PGFunction module_function(const char* module, const char* function) {
  const char* path = psprintf("%s/%s%s", pkglib_path, module, DLSUFFIX);
  if (access(path, R_OK) != 0) return nullptr;
  return reinterpret_cast<PGFunction>(load_external_function(path, function, true, nullptr));
}

Installer::Installer(void (*install)()) noexcept : install_(install), next_(first_installer) {
  first_installer = this;
}

void Installer::run_all() {
  control->hook_count = 0;
  for (const Installer* installer = first_installer; installer != nullptr;
       installer = installer->next_) {
    installer->install_();
  }
}

}  // namespace streamcheck::probe
