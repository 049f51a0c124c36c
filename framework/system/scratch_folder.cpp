#include "framework/system/scratch_folder.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <array>
#include <cstring>

namespace streamcheck {

ScratchFolder::ScratchFolder() {
  const char* variable = std::getenv("TMPDIR");
  const std::filesystem::path parent = variable != nullptr && *variable != '\0' ? variable : "/tmp";
  std::string name = std::filesystem::absolute(parent) / "streamcheck-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw CannotTest(
        fmt::format("cannot make a folder in {}: {}", parent.string(), std::strerror(errno)),
        "Set TMPDIR to a writable folder with 1 GB free.");
  }
  path_ = name;

  std::array<int, 2> ends{};
  or_throw(pipe2(ends.data(), O_CLOEXEC), "make a pipe");
  const Descriptor wait_end(ends[0]);
  lease_ = Descriptor(ends[1]);
  remover_.emplace(Command{.arguments = {"/bin/sh", "-c", R"(read -r _; exec rm -rf -- "$1")",
                                         "streamcheck-remover", name},
                           .input_fd = wait_end.get(),
                           .output_fd = STDERR_FILENO,
                           .death_signal = 0});
}

ScratchFolder::~ScratchFolder() {
  lease_ = Descriptor();
}

}  // namespace streamcheck
