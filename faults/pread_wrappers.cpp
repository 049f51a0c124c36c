// Faults for blocking reads, which backends make under every I/O method and I/O workers always.

#include <unistd.h>

#include <cerrno>

#include "faults/real_calls.h"
#include "faults/vectors.h"

namespace streamcheck::faults {
namespace {

ssize_t read_with_faults(Plan& plan, int fd, std::span<const iovec> original, off_t offset) {
  Vectors vectors(original);
  const int errno_before = errno;
  const Effect effect = decide(plan, fd, offset, original.front().iov_base, vectors.bytes(), false);
  if (effect.held != nullptr) {
    sleep_until(effect.held->state, [](std::int32_t state) { return state == HeldRead::released; });
    effect.held->state = HeldRead::vacant;
  } else if (effect.delayed) {
    sleep_for_delay();
  }
  vectors.spoil_undelivered(effect);
  errno = effect.error != 0 ? effect.error : errno_before;
  if (effect.error != 0) return -1;

  vectors.cut_to(effect.length);
  const ssize_t result = real_preadv(fd, vectors.data(), vectors.count(), offset);
  if (result > 0) vectors.flip_bits(effect, result);
  return result;
}

}  // namespace
}  // namespace streamcheck::faults

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved.
extern "C" {

ssize_t preadv(int fd, const iovec* vectors, int count, off_t offset) {
  using namespace streamcheck::faults;
  Plan* plan = armed_plan();
  if (plan == nullptr || count <= 0) return real_preadv(fd, vectors, count, offset);
  return read_with_faults(*plan, fd, {vectors, static_cast<std::size_t>(count)}, offset);
}

ssize_t pread(int fd, void* buffer, size_t length, off_t offset) {
  using namespace streamcheck::faults;
  static auto* const real = next_definition<decltype(pread)>("pread");
  Plan* plan = armed_plan();
  if (plan == nullptr) return real(fd, buffer, length, offset);
  const iovec vector{buffer, length};
  return read_with_faults(*plan, fd, {&vector, 1}, offset);
}

[[gnu::alias("preadv")]] ssize_t preadv64(int fd, const iovec* vectors, int count, off64_t offset);
[[gnu::alias("pread")]] ssize_t pread64(int fd, void* buffer, size_t length, off64_t offset);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop
