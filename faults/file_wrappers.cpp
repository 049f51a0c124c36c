// Faults for opening and changing the files of watched relations. A sync is the probe's, since our
// clusters make no such system call.

#include <fcntl.h>
#include <unistd.h>

#include <cstdarg>

#include "faults/data_file.h"
#include "faults/real_calls.h"
#include "faults/vectors.h"

namespace streamcheck::faults {
namespace {

const Variant* strike_on(const std::optional<DataFile>& file, Site site, const char* place) {
  const Plan* plan = armed_plan();
  if (plan == nullptr || !file || watched_index(*plan, file->number) == no_relation) return nullptr;
  const int errno_before = errno;
  const bool may_be_missing = file->fork != Fork::main || file->segment > 0;
  const Variant* variant =
      streamcheck_call({site, place, file->number, false, may_be_missing}).variant;
  errno = errno_before;
  return variant;
}

int fail_with(const Variant& variant) {
  errno = variant.error_number != 0 ? variant.error_number : ENOSPC;
  return -1;
}

ssize_t write_with_faults(int fd, std::span<const iovec> original, off_t offset) {
  static auto* const real = next_definition<decltype(pwritev)>("pwritev");
  const Variant* variant = strike_on(data_file_behind(fd), Site::write, "write");
  if (variant == nullptr)
    return real(fd, original.data(), static_cast<int>(original.size()), offset);
  Vectors vectors(original);
  // What follows a short write on a full disk is an error.
  if (variant->error_number != 0 || vectors.bytes() % block_bytes != 0) return fail_with(*variant);
  vectors.cut_to(block_bytes / 2);
  return real(fd, vectors.data(), vectors.count(), offset);
}

}  // namespace
}  // namespace streamcheck::faults

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved.
extern "C" {
using namespace streamcheck::faults;

int open(const char* path, int flags, ...) {  // NOLINT(cert-dcl50-cpp): libc's is variadic
  static auto* const real = next_definition<decltype(open)>("open");
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = __OPEN_NEEDS_MODE(flags) ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  const std::optional<DataFile> file =
      streamcheck_plan != nullptr ? parse_data_file(path) : std::nullopt;
  const Caller caller = file ? streamcheck_caller() : Caller{};
  const char* place = caller.counts_blocks && file->segment > 0 ? search_for_the_end
                      : caller.is_io_worker                     ? "I/O worker"
                                                                : "backend";
  if (const Variant* variant = strike_on(file, Site::open, place)) return fail_with(*variant);
  const int fd = real(path, flags, mode);
  if (file) note_descriptor(fd, file);
  return fd;
}

// The server gives up a data file's descriptor in no other way.
int close(int fd) {
  static auto* const real = next_definition<decltype(close)>("close");
  if (data_file_behind(fd)) note_descriptor(fd, std::nullopt);
  return real(fd);
}

ssize_t pwritev(int fd, const iovec* vectors, int count, off_t offset) {
  return write_with_faults(fd, {vectors, static_cast<std::size_t>(count)}, offset);
}

ssize_t pwrite(int fd, const void* buffer, size_t length, off_t offset) {
  static auto* const real = next_definition<decltype(pwrite)>("pwrite");
  if (!data_file_behind(fd)) return real(fd, buffer, length, offset);
  const iovec vector{const_cast<void*>(buffer), length};
  return write_with_faults(fd, {&vector, 1}, offset);
}

int ftruncate(int fd, off_t length) noexcept {
  static auto* const real = next_definition<int(int, off_t)>("ftruncate");
  const Variant* variant = strike_on(data_file_behind(fd), Site::write, "truncate");
  return variant != nullptr ? fail_with(*variant) : real(fd, length);
}

int posix_fallocate(int fd, off_t offset, off_t length) {
  static auto* const real = next_definition<decltype(posix_fallocate)>("posix_fallocate");
  const Variant* variant = strike_on(data_file_behind(fd), Site::write, "extend");
  if (variant == nullptr) return real(fd, offset, length);
  fail_with(*variant);
  return errno;
}

[[gnu::alias("open")]] int open64(const char* path, int flags, ...);  // NOLINT(cert-dcl50-cpp)
[[gnu::alias("pwritev")]] ssize_t pwritev64(int fd, const iovec* vectors, int count,
                                            off64_t offset);
[[gnu::alias("pwrite")]] ssize_t pwrite64(int fd, const void* buffer, size_t length,
                                          off64_t offset);
[[gnu::alias("ftruncate")]] int ftruncate64(int fd, off64_t length) noexcept;
[[gnu::alias("posix_fallocate")]] int posix_fallocate64(int fd, off64_t offset, off64_t length);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop
