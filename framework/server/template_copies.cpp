#include "framework/server/template_copies.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;

// A copy has the times of the template's files until it is written.
void remove_what_differs(const fs::path& copy, const fs::path& original) {
  for (const fs::directory_entry& entry : fs::directory_iterator(copy)) {
    const fs::path counterpart = original / entry.path().filename();
    std::error_code missing;
    if (!entry.is_symlink() && entry.is_directory() && fs::is_directory(counterpart)) {
      remove_what_differs(entry, counterpart);
    } else if (entry.is_symlink() ||
               entry.last_write_time() != fs::last_write_time(counterpart, missing)) {
      fs::remove_all(entry);
    }
  }
}

}  // namespace

fs::path TemplateCopies::take() {
  std::unique_lock lock(mutex_);
  fs::path folder = used_.empty() ? environment_.fresh_path() : used_.back();
  if (!used_.empty()) used_.pop_back();
  lock.unlock();
  environment_.run({"cp", "--archive", "--update", "--no-target-directory",
                    environment_.template_folder(), folder});
  return folder;
}

void TemplateCopies::give_back(const fs::path& folder) {
  try {
    // Only a postmaster that has seen all its children end removes its lock file.
    if (fs::exists(folder / "postmaster.pid")) {
      fs::remove_all(folder);
      return;
    }
    remove_what_differs(folder, environment_.template_folder());
    const std::lock_guard lock(mutex_);
    used_.push_back(folder);
  } catch (const fs::filesystem_error&) {
    // It goes with the scratch folder.
  }
}

}  // namespace streamcheck
