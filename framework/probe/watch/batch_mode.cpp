#include "framework/probe/watch/batch_mode.h"

#include "framework/probe/hooks/hook.h"
#include "framework/probe/versions.h"

namespace streamcheck::probe {
namespace {

template <typename Visit>
void for_each_batch_in_its_callback(Visit visit) {
  for (Stream* stream = first_open_stream(); stream != nullptr; stream = stream->next_open) {
    if (stream->in_callback && (stream->flags & READ_STREAM_USE_BATCHING) != 0) visit(*stream);
  }
}

#if SERVER_HAS_AIO
decltype(pgaio_submit_staged)* real_submit;
decltype(pgaio_enter_batchmode)* real_enter;
decltype(pgaio_exit_batchmode)* real_exit;

void submit_staged() {
  for_each_batch_in_its_callback([](Stream& stream) { stream.batch.is_submitted = true; });
  real_submit();
}

void enter_batchmode() {
  for_each_batch_in_its_callback([](Stream& stream) {
    if (!std::exchange(stream.batch.is_left, false)) stream.batch.breach = BlockingCall::batch;
  });
  real_enter();
}

void exit_batchmode() {
  for_each_batch_in_its_callback(
      [](Stream& stream) { stream.batch.is_submitted = stream.batch.is_left = true; });
  real_exit();
}

// LockBuffer() is inline from 19 on. A lightweight lock of any other kind is never held while its
// owner waits for I/O, which is the rule's one exception.
void (*real_lock_buffer)(Buffer, int);

void lock_buffer(Buffer buffer, int lock_mode) {
  if (lock_mode != BUFFER_LOCK_UNLOCK && !BufferIsLocal(buffer))
    note_call_that_may_block(BlockingCall::buffer_lock);
  real_lock_buffer(buffer, lock_mode);
}

const Installer batch_mode_installer([] {
  real_submit = HOOK(pgaio_submit_staged, submit_staged);
  real_enter = HOOK(pgaio_enter_batchmode, enter_batchmode);
  real_exit = HOOK(pgaio_exit_batchmode, exit_batchmode);
  real_lock_buffer = hook_if_present("LockBufferInternal", lock_buffer);
  if (real_lock_buffer == nullptr) real_lock_buffer = hook_if_present("LockBuffer", lock_buffer);
});
#endif

}  // namespace

void note_call_that_may_block(BlockingCall call) {
  for_each_batch_in_its_callback([&](Stream& stream) {
    if (!stream.batch.is_submitted && stream.batch.breach == BlockingCall::none)
      stream.batch.breach = call;
  });
}

}  // namespace streamcheck::probe
