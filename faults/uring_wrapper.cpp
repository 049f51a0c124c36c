// Faults for io_uring. Submissions are rewritten so that the kernel itself produces each result,
// because any backend may reap the completion.
//
// Only liburing's inline functions are used. Linking the library would replace the server's own.

#include <fcntl.h>
#include <liburing.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "faults/real_calls.h"
#include "faults/vectors.h"

namespace streamcheck::faults {
namespace {

// PostgreSQL submits 32 at a time, and combines at most 128 blocks.
constexpr unsigned max_batch = 128;
constexpr std::size_t max_read_bytes = std::size_t{128} * block_bytes;

int real_submit(io_uring* ring) {
  static auto* const real = next_definition<int(io_uring*)>("io_uring_submit");
  return real(ring);
}

// A fault that is logged as fired must happen.
void require(bool succeeded, const char* what) {
  if (succeeded) return;
  std::perror(what);
  std::abort();
}

// A descriptor inherited through fork would be shared with the parent, so each process opens its
// own.
class ProcessFile {
 public:
  template <typename Open>
  int get(Open open_file) {
    if (owner_ != getpid()) {
      fd_ = open_file();
      owner_ = getpid();
      require(fd_ >= 0, "streamcheck: cannot open a file to redirect a read to");
    }
    return fd_;
  }

 private:
  pid_t owner_ = 0;
  int fd_ = -1;
};

// Address 0 is never mapped, so reading it is a real EIO.
void fail_with_eio(io_uring_sqe& entry) {
  static ProcessFile memory;
  entry.fd = memory.get([] { return open("/proc/self/mem", O_RDONLY | O_CLOEXEC); });
  entry.off = 0;
}

// No file gives EINTR on demand, but a ring can post itself any completion.
void fail_with_eintr(const io_uring& ring, io_uring_sqe& entry) {
  const __u64 user_data = entry.user_data;
  io_uring_prep_msg_ring(&entry, ring.ring_fd, static_cast<unsigned>(-EINTR), user_data, 0);
  entry.flags = IOSQE_CQE_SKIP_SUCCESS;
}

void read_from_damaged_copy(io_uring_sqe& entry, const Effect& effect) {
  static ProcessFile copies;
  static unsigned copies_made = 0;
  alignas(block_bytes) static std::array<char, max_read_bytes> content;

  const iovec whole{content.data(), std::min(effect.length, max_read_bytes)};
  const ssize_t length = real_preadv(entry.fd, &whole, 1, static_cast<off_t>(entry.off));
  if (length <= 0) return;
  Vectors({&whole, 1}).flip_bits(effect, length);

  entry.fd = copies.get([] { return memfd_create("streamcheck-damaged", MFD_CLOEXEC); });
  entry.off = (copies_made++ % max_batch) * max_read_bytes;
  require(pwrite(entry.fd, content.data(), length, static_cast<off_t>(entry.off)) == length,
          "streamcheck: cannot write a damaged copy");
}

// Holds back only the next entry, so that later reads overtake it.
void delay_next_entry(io_uring* ring) {
  static __kernel_timespec delay{0, delay_ns};
  if (io_uring_sq_space_left(ring) < 2) return sleep_for_delay();
  io_uring_sqe* timer = io_uring_get_sqe(ring);
  io_uring_prep_timeout(timer, &delay, 0, IORING_TIMEOUT_ETIME_SUCCESS);
  timer->flags = IOSQE_IO_LINK | IOSQE_CQE_SKIP_SUCCESS;
}

// While reads can be held, the driver takes a sleeping server for one that waits for it. So no read
// may be left with the kernel.
void submit_one(io_uring* ring, const io_uring_sqe& entry) {
  const auto completions = [&] { return io_uring_smp_load_acquire(ring->cq.ktail); };
  const unsigned completions_before = completions();
  *io_uring_get_sqe(ring) = entry;
  int result = 0;
  while ((result = real_submit(ring)) == -EINTR) continue;
  errno = -result;
  require(result > 0, "streamcheck: io_uring_submit");
  const Plan* plan = armed_plan();
  while (plan != nullptr && plan->holds.enabled && completions() == completions_before)
    sched_yield();
}

Vectors vectors_of(const io_uring_sqe& entry) {
  auto* address = reinterpret_cast<iovec*>(entry.addr);  // NOLINT(performance-no-int-to-ptr)
  const iovec single{address, entry.len};
  return Vectors(entry.opcode == IORING_OP_READ ? std::span(&single, 1)
                                                : std::span<const iovec>(address, entry.len));
}

void carry_out(io_uring* ring, io_uring_sqe entry, const Effect& effect) {
  Vectors vectors = vectors_of(entry);
  vectors.spoil_undelivered(effect);
  if (effect.error == EIO) {
    fail_with_eio(entry);
  } else if (effect.error == EINTR) {
    fail_with_eintr(*ring, entry);
  } else {
    if (effect.flipped_count > 0) read_from_damaged_copy(entry, effect);
    if (effect.length < vectors.bytes()) {
      vectors.cut_to(effect.length);
      entry.opcode = IORING_OP_READV;
      entry.addr = reinterpret_cast<__u64>(vectors.data());
      entry.len = vectors.count();
    }
  }
  if (effect.delayed && effect.held == nullptr) delay_next_entry(ring);
  submit_one(ring, entry);
}

struct DecidedRead {
  io_uring* ring;
  Effect effect;
  io_uring_sqe entry;
};
std::array<DecidedRead, max_held_reads> kept_back;
int kept_count = 0;
std::atomic<bool> is_submitting = false;

bool is_released(const DecidedRead& read) {
  return read.effect.held->state == HeldRead::released;
}

// Where the signal finds the ring in use, the submission that uses it calls this again.
void submit_released(int /*signal*/ = 0) {
  const int errno_before = errno;
  while (!is_submitting.exchange(true)) {
    DecidedRead* const end = kept_back.data() + kept_count;
    DecidedRead* const read = std::find_if(kept_back.data(), end, is_released);
    const bool is_due = read != end && read->ring->sq.sqe_tail == read->ring->sq.sqe_head;
    if (is_due) {
      carry_out(read->ring, read->entry, read->effect);
      read->effect.held->state = HeldRead::vacant;
      *read = kept_back[--kept_count];
    }
    is_submitting = false;
    const bool is_any_left =
        std::any_of(kept_back.data(), kept_back.data() + kept_count, is_released);
    if (!is_any_left || (read != end && !is_due)) break;
  }
  errno = errno_before;
}

void handle_release_signal() {
  static bool is_handled = false;
  if (std::exchange(is_handled, true)) return;
  struct sigaction action {};
  action.sa_handler = submit_released;
  action.sa_flags = SA_RESTART;
  sigaction(release_signal, &action, nullptr);
}

void submit_with_faults(Plan& plan, io_uring* ring, const io_uring_sqe& entry) {
  if (entry.opcode != IORING_OP_READ && entry.opcode != IORING_OP_READV)
    return submit_one(ring, entry);
  const Vectors vectors = vectors_of(entry);
  const Effect effect = decide(plan, entry.fd, static_cast<off_t>(entry.off),
                               vectors.data()->iov_base, vectors.bytes(), true);
  if (effect.held == nullptr) return carry_out(ring, entry, effect);
  kept_back[kept_count++] = {ring, effect, entry};
}

}  // namespace
}  // namespace streamcheck::faults

extern "C" [[gnu::visibility("default")]] int io_uring_submit(io_uring* ring) {
  using namespace streamcheck::faults;
  Plan* plan = armed_plan();
  io_uring_sq& queue = ring->sq;
  const unsigned pending = queue.sqe_tail - queue.sqe_head;
  if (plan == nullptr || pending == 0 || pending > max_batch) return real_submit(ring);

  // Taken out and put back one by one, since some are held or get a timer in front.
  std::array<io_uring_sqe, max_batch> entries;
  handle_release_signal();
  is_submitting = true;
  for (unsigned index = 0; index < pending; ++index) {
    entries[index] = queue.sqes[(queue.sqe_head + index) & *queue.kring_mask];
  }
  queue.sqe_tail = queue.sqe_head;
  for (unsigned index = 0; index < pending; ++index)
    submit_with_faults(*plan, ring, entries[index]);
  is_submitting = false;
  submit_released();
  return static_cast<int>(pending);
}
