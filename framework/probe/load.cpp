#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/watch/code_points.h"

extern "C" {
PG_MODULE_MAGIC;

void _PG_init() {  // NOLINT(clang-diagnostic-reserved-identifier): the server looks for this name
  streamcheck::probe::attach_to_driver();
  streamcheck::probe::Installer::run_all();
  streamcheck::probe::share_patched_code();
}
}
