#include "framework/probe/watch/callback_origins.h"

#include <dlfcn.h>
#include <link.h>

#include "framework/probe/driver_link.h"

namespace streamcheck::probe {
namespace {

void* module_of(void* code) {
  Dl_info symbol;
  return dladdr(code, &symbol) != 0 ? symbol.dli_fbase : nullptr;
}

}  // namespace

void describe_origin(void* code, CodeOrigin& origin) {
  Dl_info symbol;
  link_map* module = nullptr;
  origin.module[0] = '\0';
  if (dladdr1(code, &symbol, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0) return;
  origin.offset = reinterpret_cast<std::uint64_t>(code) - module->l_addr;
  const char* path = module->l_name[0] != '\0' ? module->l_name : my_exec_path;
  strlcpy(origin.module.data(), path, origin.module.size());
}

std::uint16_t register_caller(void* return_address) {
  constexpr int most_tries = 16;
  const auto address = reinterpret_cast<std::uint64_t>(return_address);
  // Slot 0 stays empty, for a caller that finds no room.
  const std::size_t slots = control->callers.size() - 1;
  for (int tries = 0; tries < most_tries; ++tries) {
    const auto index = static_cast<std::uint16_t>(1 + (address + tries) % slots);
    CodeOrigin& origin = control->callers[index];
    std::uint64_t occupant = origin.address;
    if (occupant == 0 && origin.address.compare_exchange_strong(occupant, address)) {
      describe_origin(static_cast<char*>(return_address) - 1, origin);
      ++control->callers_described;
      return index;
    }
    if (occupant == address) return index;
  }
  return 0;
}

bool is_bundled_callback(ReadStreamBlockNumberCB callback) {
  return module_of(reinterpret_cast<void*>(callback)) ==
         module_of(reinterpret_cast<void*>(module_of));
}

std::uint8_t register_callback(ReadStreamBlockNumberCB callback) {
  const auto address = reinterpret_cast<std::uint64_t>(callback);
  std::uint8_t index = 0;
  for (; index < max_callbacks - 1; ++index) {
    CodeOrigin& origin = control->callbacks[index];
    std::uint64_t occupant = origin.address;
    if (occupant == 0 && origin.address.compare_exchange_strong(occupant, address)) {
      describe_origin(reinterpret_cast<void*>(callback), origin);
      break;
    }
    if (occupant == address) break;
  }
  return index;
}

}  // namespace streamcheck::probe
