#include "faults/data_file.h"

#include <unistd.h>

#include <charconv>
#include <climits>
#include <cstdio>

namespace streamcheck::faults {
namespace {

std::array<std::optional<DataFile>, 1024> open_files;

bool has_a_slot(int fd) {
  return fd >= 0 && fd < std::ssize(open_files);
}

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool take_number(std::string_view& text, std::uint32_t& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  text.remove_prefix(end - text.begin());
  return error == std::errc{};
}

bool take_fork(std::string_view& text, Fork& fork) {
  for (const Fork candidate : {Fork::fsm, Fork::vm, Fork::init}) {
    if (take(text, fork_names[static_cast<int>(candidate)])) {
      fork = candidate;
      return true;
    }
  }
  return false;
}

}  // namespace

std::optional<DataFile> parse_data_file(std::string_view path) {
  const std::size_t last_slash = path.rfind('/');
  if (last_slash == std::string_view::npos || last_slash == 0) return std::nullopt;
  path.remove_prefix(path.rfind('/', last_slash - 1) + 1);

  // The directory tells relation files from WAL and commit log segments, whose names are digits
  // too.
  std::uint32_t ignored = 0;
  if (!(take(path, "global") || take_number(path, ignored)) || !take(path, "/"))
    return std::nullopt;
  if (take(path, "t") && !(take_number(path, ignored) && take(path, "_"))) return std::nullopt;

  DataFile file;
  if (!take_number(path, file.number)) return std::nullopt;
  if (take(path, "_") && !take_fork(path, file.fork)) return std::nullopt;
  if (take(path, ".") && !take_number(path, file.segment)) return std::nullopt;
  return path.empty() ? std::optional(file) : std::nullopt;
}

std::optional<DataFile> data_file_behind(int fd) {
  if (has_a_slot(fd) && open_files[fd]) return open_files[fd];
  std::array<char, 32> link;
  std::array<char, PATH_MAX> path;
  std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", fd);
  const ssize_t length = readlink(link.data(), path.data(), path.size());
  if (length <= 0) return std::nullopt;
  const auto file = parse_data_file({path.data(), static_cast<std::size_t>(length)});
  if (has_a_slot(fd)) open_files[fd] = file;
  return file;
}

void forget_descriptor(int fd) {
  if (has_a_slot(fd)) open_files[fd].reset();
}

}  // namespace streamcheck::faults
