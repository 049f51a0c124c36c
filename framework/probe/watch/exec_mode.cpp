#include "framework/probe/watch/exec_mode.h"

#include "framework/probe/driver_link.h"
#include "framework/probe/fixtures/buffer_pool.h"
#include "framework/probe/versions.h"

extern "C" {
#include "access/xact.h"
#include "common/hashfn.h"
#include "tcop/tcopprot.h"
}

namespace streamcheck::probe {

std::uint16_t current_statement(const Stream& stream) {
  const TimestampTz started = GetCurrentStatementStartTimestamp();
  if (stream.statement == 0 ||
      (started != stream.statement_started && stream.statement < PG_UINT16_MAX)) {
    stream.statement_started = started;
    StatementText statement{stream.id, ++stream.statement, {}};
    strlcpy(statement.text.data(), debug_query_string != nullptr ? debug_query_string : "",
            statement.text.size());
    control->statements.append(statement);
  }
  return stream.statement;
}

void evict_ahead_of(const Stream& stream) {
  // Writing a buffer out takes locks, and interrupts are held off while a process has one.
  if (InterruptHoldoffCount > 0 || CritSectionCount > 0 || !IsTransactionState()) return;
  for_each_buffer_of(stream.file.relNumber, [&](BufferDesc* descriptor) {
    const Buffer buffer = BufferDescriptorGetBuffer(descriptor);
    const bool stays =
        hash_combine(murmurhash32(descriptor->tag.blockNum / 4), murmurhash32(stream.id)) % 3 == 0;
    if (stays || BufferIsLocal(buffer)) return;
    evict_shared_buffer(buffer);
    ++control->evictions;
  });
}

}  // namespace streamcheck::probe
