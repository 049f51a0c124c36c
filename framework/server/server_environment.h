#pragma once

#include <atomic>

#include "framework/server/install.h"
#include "framework/system/scratch_folder.h"

namespace streamcheck {

// One install made ready to run: a scratch folder that the server's account owns, with our two
// libraries in it, since that account may be unable to read the checkout or the cache.
class ServerEnvironment {
 public:
  ServerEnvironment(Install install, const Announce& announce);

  [[nodiscard]] const Install& install() const { return install_; }
  [[nodiscard]] const std::filesystem::path& folder() const { return scratch_.path(); }
  [[nodiscard]] std::filesystem::path template_folder() const { return folder() / "template"; }

  // A path in folder() that nothing has used.
  [[nodiscard]] std::filesystem::path fresh_path() const;

  // Runs as the server's account, and keeps the folder alive.
  [[nodiscard]] Command command(std::vector<std::string> arguments) const;

  void run(std::vector<std::string> arguments) const;
  void require_success(const std::string& program, const Finished& result) const;

  // For a program of the install. Our own libraries come first.
  [[nodiscard]] std::string library_path_setting() const;

 private:
  Install install_;
  std::optional<Account> account_;
  ScratchFolder scratch_;
  mutable std::atomic<int> paths_given_{0};
};

}  // namespace streamcheck
