#include "framework/system/cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstring>
#include <thread>

#include "framework/system/descriptor.h"
#include "framework/system/files.h"
#include "framework/system/interruption.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;

fs::path from_environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? fs::absolute(value) : fs::path();
}

Descriptor lock(const fs::path& file) {
  std::error_code error;
  fs::create_directories(file.parent_path(), error);
  Descriptor descriptor(open(file.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (descriptor.get() < 0) {
    throw CannotTest(fmt::format("cannot write to the cache {}: {}", file.parent_path().string(),
                                 error ? error.message() : std::strerror(errno)),
                     "Set STREAMCHECK_CACHE to a writable folder.");
  }
  while (flock(descriptor.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    stop_if_interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return descriptor;
}

// Root's server runs under another account, which must be able to read what root provisions.
class OpenUmask {
 public:
  OpenUmask() : before_(umask(S_IWGRP | S_IWOTH)) {
    if (geteuid() != 0) umask(before_);
  }
  OpenUmask(const OpenUmask&) = delete;
  OpenUmask& operator=(const OpenUmask&) = delete;
  ~OpenUmask() { umask(before_); }

 private:
  mode_t before_;
};

}  // namespace

fs::path cache_folder() {
  if (fs::path chosen = from_environment("STREAMCHECK_CACHE"); !chosen.empty()) return chosen;
  // The server runs without privileges, and could not read an install under root's home.
  if (geteuid() == 0) return "/var/cache/streamcheck";
  const fs::path xdg = from_environment("XDG_CACHE_HOME");
  return (xdg.empty() ? from_environment("HOME") / ".cache" : xdg) / "streamcheck";
}

fs::path cached(const std::string& name, const std::function<void(const fs::path&)>& make) {
  fs::path folder = cache_folder() / name;
  const fs::path stamp = folder / ".complete";
  std::error_code unreadable;
  if (fs::exists(stamp, unreadable)) return folder;

  const OpenUmask while_making;
  const Descriptor held = lock(cache_folder() / (name + ".lock"));
  if (fs::exists(stamp)) return folder;
  fs::remove_all(folder);
  try {
    make(folder);
  } catch (...) {
    fs::remove_all(folder, unreadable);
    throw;
  }
  write_file_atomically(stamp, "");
  return folder;
}

}  // namespace streamcheck
