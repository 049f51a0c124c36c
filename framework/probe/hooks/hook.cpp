#include "framework/probe/hooks/hook.h"

#include <unistd.h>

namespace streamcheck::probe {
namespace {

const Installer* first_installer = nullptr;

}  // namespace

PGFunction module_function(const char* module, const char* function) {
  const char* path = psprintf("%s/%s%s", pkglib_path, module, DLSUFFIX);
  if (access(path, R_OK) != 0) return nullptr;
  return reinterpret_cast<PGFunction>(load_external_function(path, function, true, nullptr));
}

Installer::Installer(void (*install)()) noexcept : install_(install), next_(first_installer) {
  first_installer = this;
}

void Installer::run_all() {
  for (const Installer* installer = first_installer; installer != nullptr;
       installer = installer->next_) {
    installer->install_();
  }
}

}  // namespace streamcheck::probe
