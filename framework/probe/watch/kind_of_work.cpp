#include "framework/probe/watch/kind_of_work.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include "framework/probe/hooks/hook.h"

extern "C" {
#include "utils/backend_status.h"
}

namespace streamcheck::probe {
namespace {

struct ScanFunction {
  const char* name;  // a release or a patch may lack it
  std::uintptr_t begin = 0;
  std::size_t bytes = 0;
};

// Through these a query reaches an access method. A function that SQL calls does not.
std::array<ScanFunction, 8> scan_functions{{{"heap_beginscan"},
                                            {"index_beginscan"},
                                            {"index_getnext_tid"},
                                            {"index_getnext_slot"},
                                            {"index_getbitmap"},
                                            {"MultiExecBitmapIndexScan"},
                                            {"ExecReScanIndexScan"},
                                            {"ExecReScanIndexOnlyScan"}}};

bool is_inside_a_scan() {
  std::array<void*, 32> frames{};
  const int count = backtrace(frames.data(), frames.size());
  return std::any_of(frames.begin(), frames.begin() + count, [](void* frame) {
    return std::ranges::any_of(scan_functions, [&](const ScanFunction& function) {
      return reinterpret_cast<std::uintptr_t>(frame) - function.begin < function.bytes;
    });
  });
}

const Installer kind_of_work_installer([] {
  for (ScanFunction& function : scan_functions) {
    void* address = dlsym(RTLD_DEFAULT, function.name);
    Dl_info found{};
    void* symbol = nullptr;
    if (address == nullptr || dladdr1(address, &found, &symbol, RTLD_DL_SYMENT) == 0 ||
        symbol == nullptr)
      continue;
    function.begin = reinterpret_cast<std::uintptr_t>(address);
    function.bytes = static_cast<const ElfW(Sym)*>(symbol)->st_size;
  }
});

}  // namespace

bool is_running(ProgressCommandType command) {
  return MyBEEntry != nullptr && MyBEEntry->st_progress_command == command;
}

Work kind_of_work(bool has_maintenance_flag) {
  // An index expression may run a query, and an index is built from a plain heap scan.
  if (is_running(PROGRESS_COMMAND_VACUUM) || is_running(PROGRESS_COMMAND_ANALYZE) ||
      is_running(PROGRESS_COMMAND_CREATE_INDEX))
    return has_maintenance_flag || !is_inside_a_scan() ? Work::maintenance : Work::unknown;
  return has_maintenance_flag && is_running(PROGRESS_COMMAND_INVALID) && is_inside_a_scan()
             ? Work::query
             : Work::unknown;
}

}  // namespace streamcheck::probe
