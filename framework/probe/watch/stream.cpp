#include "framework/probe/watch/stream.h"

#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/versions.h"
#include "framework/probe/watch/exec_mode.h"

extern "C" {
#include "catalog/catalog.h"
#include "storage/fd.h"
#include "utils/spccache.h"
}

namespace streamcheck::probe {

Stream* running_stream = nullptr;

namespace {

Stream* open_streams = nullptr;

// An error jumps out of a stream function without passing our epilogue.
void forget_the_calls_in_progress(bool of_all_callbacks) {
  running_stream = nullptr;
  for (Stream* stream = open_streams; stream != nullptr; stream = stream->next_open)
    stream->in_callback &= !of_all_callbacks;
}

const Installer stream_installer([] {
  RegisterXactCallback([](XactEvent, void*) { forget_the_calls_in_progress(true); }, nullptr);
  RegisterSubXactCallback(
      [](SubXactEvent event, SubTransactionId, SubTransactionId, void*) {
        forget_the_calls_in_progress(event == SUBXACT_EVENT_ABORT_SUB);
      },
      nullptr);
});

}  // namespace

Stream* open_stream() {
  Stream* stream = palloc0_object(Stream);
  MemoryContextCallback* on_reset = palloc0_object(MemoryContextCallback);
  stream->context = CurrentMemoryContext;
  stream->id = ++control->streams_begun;
  stream->next_open = open_streams;
  open_streams = stream;

  on_reset->func = [](void* argument) {
    auto* forgotten = static_cast<Stream*>(argument);
    if (mode().under_exec && forgotten->recording && find_stream(forgotten->real) == forgotten)
      log_record(record_of(*forgotten, Mark::abandon));
    close_stream(forgotten);
  };
  on_reset->arg = stream;
  MemoryContextRegisterResetCallback(stream->context, on_reset);
  return stream;
}

void close_stream(Stream* stream) {
  if (running_stream == stream) running_stream = nullptr;
  for (Stream** link = &open_streams; *link != nullptr; link = &(*link)->next_open) {
    if (*link == stream) {
      *link = stream->next_open;
      return;
    }
  }
}

Stream* find_stream(const ReadStream* real) {
  Stream* stream = open_streams;
  while (stream != nullptr && stream->real != real) stream = stream->next_open;
  return stream;
}

Stream* first_open_stream() {
  return open_streams;
}

bool is_in_a_callback() {
  const Stream* stream = open_streams;
  while (stream != nullptr && !stream->in_callback) stream = stream->next_open;
  return stream != nullptr;
}

void forget_abandoned_ios(Stream& stream) {
  for (int index = list_length(stream.ios) - 1; index >= 0; --index) {
    if (!awaits_io(static_cast<ReadBuffersOperation*>(list_nth(stream.ios, index))))
      stream.ios = list_delete_nth_cell(stream.ios, index);
  }
}

// A catalog's stream must not look its tablespace up.
int io_concurrency_of(const Stream& stream) {
  if (!OidIsValid(MyDatabaseId) || IsCatalogRelationOid(stream.file.relNumber) ||
      (stream.relation != nullptr && IsCatalogRelation(stream.relation)))
    return effective_io_concurrency;
  return (stream.flags & READ_STREAM_MAINTENANCE) != 0
             ? get_tablespace_maintenance_io_concurrency(stream.file.spcOid)
             : get_tablespace_io_concurrency(stream.file.spcOid);
}

bool may_advise_the_kernel(const Stream& stream) {
#if SERVER_HAS_AIO
  if (io_method != IOMETHOD_SYNC) return false;
#endif
  return (io_direct_flags & IO_DIRECT_DATA) == 0 && (stream.flags & READ_STREAM_SEQUENTIAL) == 0 &&
         io_concurrency_of(stream) > 0;
}

TraceRecord record_of(const Stream& stream, Mark mark) {
  TraceRecord record{};
  record.mark = mark;
  record.relation = stream.watched;
  record.fork = static_cast<std::uint8_t>(stream.fork);
  record.consumer = stream.consumer;
  record.temporary = stream.persistence == RELPERSISTENCE_TEMP;
  record.simulated = stream.reader != Reader::real;
  record.callback = stream.callback_index;
  record.stream = stream.id;
  if (mode().under_exec)
    record.statement = mark == Mark::abandon ? stream.statement : current_statement(stream);
  record.block = no_block;
  record.combine_limit = static_cast<std::int16_t>(io_combine_limit);
  record.pins = stream.pins;
  record.ios = static_cast<std::int16_t>(list_length(stream.ios));
  return record;
}

}  // namespace streamcheck::probe
