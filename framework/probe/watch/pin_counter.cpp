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

struct Pins {
  int all = 0;
  int buffers = 0;  // at least this many are pinned, since two may share a place below
  std::array<std::uint32_t, 4096> by_buffer{};
};
Pins shared_pins;
Pins local_pins;

void count(Datum datum, int change) {
  if (running_stream != nullptr) running_stream->pins += change;
  const Buffer buffer = DatumGetInt32(datum);
  const bool local = BufferIsLocal(buffer);
  Pins& pins = local ? local_pins : shared_pins;
  pins.all += change;
  std::uint32_t& of_buffer = pins.by_buffer[std::abs(buffer) % pins.by_buffer.size()];
  if (change > 0 ? of_buffer++ == 0 : of_buffer > 0 && --of_buffer == 0) pins.buffers += change;
  Pool& pool = local ? control->local_pool : control->shared_pool;
  if (pins.all > pool.peak_pins && mode().recording) pool.peak_pins = pins.all;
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

// An abort drops pins in a way that is not seen here.
void forget_buffers(ResourceReleasePhase /*phase*/, bool is_commit, bool /*is_top_level*/,
                    void* /*argument*/) {
  for (Pins* pins : {&shared_pins, &local_pins}) {
    if (!is_commit && pins->buffers > 0) *pins = {.all = pins->all};
  }
}

const Installer pin_counter_installer([] {
  RegisterResourceReleaseCallback(forget_buffers, nullptr);
  real_remember = HOOK(ResourceOwnerRemember, remember);
  real_forget = HOOK(ResourceOwnerForget, forget);
});

}  // namespace

void restart_pin_count() {
  shared_pins = local_pins = {};
}

int buffers_pinned(bool temporary) {
  return (temporary ? local_pins : shared_pins).buffers;
}

}  // namespace streamcheck::probe
