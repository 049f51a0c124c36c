#include "framework/system/files.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "framework/model/errors.h"

namespace streamcheck {

namespace fs = std::filesystem;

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
  std::ofstream stream(partial, std::ios::binary);
  stream << content;
  stream.close();
  if (!stream || std::rename(partial.c_str(), file.c_str()) != 0) {
    const std::string reason = std::strerror(errno);
    unlink(partial.c_str());
    throw CannotTest(fmt::format("cannot write {}: {}", file.string(), reason),
                     "Check the folder's permissions and the free space on its disk.");
  }
}

void remove_partial_files(const fs::path& file) {
  for (const auto& entry : fs::directory_iterator(file.parent_path())) {
    const std::string name = entry.path().filename();
    if (name.starts_with("." + file.filename().string() + ".") && name.ends_with(".partial"))
      fs::remove(entry.path());
  }
}

}  // namespace streamcheck
