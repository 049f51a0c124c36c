#include "framework/probe/watch/callback_origins.h"

#include <dlfcn.h>
#include <link.h>

#include "framework/probe/driver_link.h"

namespace streamcheck::probe {
namespace {

void describe(void* code, CallbackOrigin& origin) {
  Dl_info symbol;
  link_map* module = nullptr;
  if (dladdr1(code, &symbol, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0) return;
  origin.offset = origin.address - module->l_addr;
  const char* path = module->l_name[0] != '\0' ? module->l_name : my_exec_path;
  strlcpy(origin.module.data(), path, origin.module.size());
}

void* module_of(void* code) {
  Dl_info symbol;
  return dladdr(code, &symbol) != 0 ? symbol.dli_fbase : nullptr;
}

}  // namespace

bool is_bundled_callback(ReadStreamBlockNumberCB callback) {
  return module_of(reinterpret_cast<void*>(callback)) ==
         module_of(reinterpret_cast<void*>(module_of));
}

std::uint8_t register_callback(ReadStreamBlockNumberCB callback) {
  const auto address = reinterpret_cast<std::uint64_t>(callback);
  std::uint8_t index = 0;
  for (; index < max_callbacks - 1; ++index) {
    CallbackOrigin& origin = control->callbacks[index];
    std::uint64_t occupant = origin.address;
    if (occupant == 0 && origin.address.compare_exchange_strong(occupant, address)) {
      describe(reinterpret_cast<void*>(callback), origin);
      break;
    }
    if (occupant == address) break;
  }
  return index;
}

}  // namespace streamcheck::probe
