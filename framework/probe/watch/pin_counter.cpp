// Every pin is entered in a resource owner, so counting there needs no knowledge of who keeps it
// where. A pin taken or dropped while a stream's own code runs is that stream's.

#include "framework/probe/watch/pin_counter.h"

#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/versions.h"
#include "framework/probe/watch/stream.h"

namespace streamcheck::probe {
namespace {

decltype(ResourceOwnerRemember)* real_remember;
decltype(ResourceOwnerForget)* real_forget;

int shared_pins = 0;
int local_pins = 0;

void count(Datum buffer, int change) {
  if (running_stream != nullptr) running_stream->pins += change;
  const bool local = BufferIsLocal(DatumGetInt32(buffer));
  int& pins = local ? local_pins : shared_pins;
  pins += change;
  Pool& pool = local ? control->local_pool : control->shared_pool;
  if (pins > pool.peak_pins && mode().recording) pool.peak_pins = pins;
}

void remember(ResourceOwner owner, Datum value, const ResourceOwnerDesc* kind) {
  real_remember(owner, value, kind);
  if (is_buffer_pin(kind)) count(value, 1);
}

void forget(ResourceOwner owner, Datum value, const ResourceOwnerDesc* kind) {
  real_forget(owner, value, kind);
  if (!is_buffer_pin(kind)) return;
  count(value, -1);
  if (running_stream != nullptr && running_stream->draining) forget_abandoned_ios(*running_stream);
}

const Installer pin_counter_installer([] {
  real_remember = HOOK(ResourceOwnerRemember, remember);
  real_forget = HOOK(ResourceOwnerForget, forget);
});

}  // namespace

void restart_pin_count() {
  shared_pins = 0;
  local_pins = 0;
}

}  // namespace streamcheck::probe
