#include "faults/data_file.h"

#include <charconv>

namespace streamcheck::faults {
namespace {

std::array<std::optional<DataFile>, 65536> open_files;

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
  std::uint32_t ignored = 0;
  if (take(path, "pg_tblspc/") && take_number(path, ignored) && take(path, "/PG_")) {
    path.remove_prefix(std::min(path.find('/'), path.size()));
    if (!take(path, "/") || !take_number(path, ignored)) return std::nullopt;
  } else if (!take(path, "global") && !(take(path, "base/") && take_number(path, ignored))) {
    return std::nullopt;
  }
  if (!take(path, "/")) return std::nullopt;
  if (take(path, "t") && !(take_number(path, ignored) && take(path, "_"))) return std::nullopt;

  DataFile file;
  if (!take_number(path, file.number)) return std::nullopt;
  if (take(path, "_") && !take_fork(path, file.fork)) return std::nullopt;
  if (take(path, ".") && !take_number(path, file.segment)) return std::nullopt;
  return path.empty() ? std::optional(file) : std::nullopt;
}

void note_descriptor(int fd, const std::optional<DataFile>& file) {
  if (has_a_slot(fd)) open_files[fd] = file;
}

std::optional<DataFile> data_file_behind(int fd) {
  return has_a_slot(fd) ? open_files[fd] : std::nullopt;
}

}  // namespace streamcheck::faults
