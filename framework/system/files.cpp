#include "framework/system/files.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "framework/model/errors.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;

bool write_to(const fs::path& file, std::string_view content) {
  std::ofstream stream(file, std::ios::binary);
  stream << content;
  stream.close();
  return !stream.fail();
}

[[noreturn]] void refuse_write(const fs::path& file, int error) {
  throw CannotTest(fmt::format("cannot write {}: {}", file.string(), std::strerror(error)),
                   error == EFBIG
                       ? raise_the_file_size_limit
                       : "Check the folder's permissions and the free space on its disk.");
}

}  // namespace

std::string read_file(const fs::path& file) {
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) {
    throw CannotTest(fmt::format("cannot read {}: {}", file.string(), std::strerror(errno)),
                     "Check the path and its permissions.");
  }
  std::ostringstream content;
  content << stream.rdbuf();
  return content.str();
}

std::string read_input_file(const fs::path& file) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  if (error) {
    throw CannotTest(fmt::format("cannot read {}: {}", file.string(), error.message()),
                     "Check the path and its permissions.");
  }
  if (size > max_input_bytes) {
    throw CannotTest(
        fmt::format("{} has {} bytes, and the limit is {}", file.string(), size, max_input_bytes),
        "Check that it is the right file.");
  }
  return read_file(file);
}

void write_file_atomically(const fs::path& file, std::string_view content) {
  const fs::path partial =
      file.parent_path() / fmt::format(".{}.{}.partial", file.filename().string(), gettid());
  if (write_to(partial, content) && std::rename(partial.c_str(), file.c_str()) == 0) return;
  const int error = errno;
  unlink(partial.c_str());
  refuse_write(file, error);
}

void write_output_file(const fs::path& file, std::string_view content) {
  std::error_code reported_by_the_write;
  if (fs::is_other(file, reported_by_the_write) || fs::is_symlink(file, reported_by_the_write)) {
    if (!write_to(file, content)) refuse_write(file, errno);
    return;
  }
  fs::create_directories(fs::absolute(file).parent_path(), reported_by_the_write);
  write_file_atomically(file, content);
}

void remove_partial_files(const fs::path& file) {
  for (const auto& entry : fs::directory_iterator(file.parent_path())) {
    const std::string name = entry.path().filename();
    if (name.starts_with("." + file.filename().string() + ".") && name.ends_with(".partial"))
      fs::remove(entry.path());
  }
}

}  // namespace streamcheck
