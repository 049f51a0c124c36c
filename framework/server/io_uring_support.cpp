#include "framework/server/io_uring_support.h"

#include <liburing.h>

#include "faults/kinds.h"

namespace streamcheck {

faults::KindSet fault_kinds_without_io_uring() {
  using faults::Kind;
  const auto both = static_cast<faults::KindSet>(bit_of(Kind::eintr) | bit_of(Kind::delay));
  io_uring ring{};
  if (io_uring_queue_init(2, &ring, 0) != 0) return both;
  io_uring_probe* probe = io_uring_get_probe_ring(&ring);
  // Linux 5.17 and 5.18.
  const bool skips_completions = (ring.features & IORING_FEAT_CQE_SKIP) != 0;
  const bool posts_completions =
      probe != nullptr && io_uring_opcode_supported(probe, IORING_OP_MSG_RING) != 0;
  io_uring_free_probe(probe);
  io_uring_queue_exit(&ring);
  if (!skips_completions) return both;
  return posts_completions ? 0 : bit_of(Kind::eintr);
}

}  // namespace streamcheck
