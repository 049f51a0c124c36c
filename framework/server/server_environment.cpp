#include "framework/server/server_environment.h"

#include <fmt/core.h>
#include <pwd.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/un.h>

#include "framework/server/probe_build.h"
#include "framework/system/locations.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;

// The server refuses root. The install's owner can certainly read it.
std::optional<Account> server_account(const Install& install) {
  if (geteuid() != 0) return std::nullopt;
  struct stat status {};
  or_throw(stat((install.bin_folder / "postgres").c_str(), &status), "inspect the server");
  const passwd* user = status.st_uid != 0 ? getpwuid(status.st_uid) : nullptr;
  if (user == nullptr) user = getpwnam("nobody");
  if (user == nullptr) {
    throw CannotTest("PostgreSQL cannot run as root, and there is no user `nobody`",
                     "Run streamcheck as an ordinary user.");
  }
  return Account{user->pw_uid, user->pw_gid};
}

void require_usable_for_sockets(const fs::path& folder) {
  const std::size_t longest = (folder / "1000000/.s.PGSQL.5432").string().size();
  if (longest < sizeof(sockaddr_un::sun_path) &&
      folder.string().find_first_of(",:;\"") == std::string::npos) {
    return;
  }
  throw CannotTest(fmt::format("{} cannot hold the server's socket and libraries",
                               folder.parent_path().string()),
                   "Set TMPDIR to a folder of at most 60 characters, none of them , : ; or \".");
}

void require_usable_for_libraries(const fs::path& folder) {
  struct statvfs mount {};
  or_throw(statvfs(folder.c_str(), &mount), "inspect " + folder.string());
  if ((mount.f_flag & ST_NOEXEC) == 0) return;
  throw CannotTest(
      fmt::format("{} is mounted noexec, so the server cannot load our libraries from it",
                  folder.parent_path().string()),
      "Set TMPDIR to a folder on another file system.");
}

}  // namespace

ServerEnvironment::ServerEnvironment(Install install, const Announce& announce)
    : install_(std::move(install)), account_(server_account(install_)) {
  require_usable_for_sockets(folder());
  require_usable_for_libraries(folder());
  for (const fs::path& library : {build_probe(install_, announce), fault_library()}) {
    fs::copy_file(library, folder() / library.filename());
    fs::permissions(folder() / library.filename(), fs::perms::others_read, fs::perm_options::add);
  }
  if (account_)
    or_throw(chown(folder().c_str(), account_->user, account_->group), "hand over a folder");
}

fs::path ServerEnvironment::fresh_path() const {
  return folder() / std::to_string(++paths_given_);
}

std::string ServerEnvironment::library_path_setting() const {
  std::string setting = "LD_LIBRARY_PATH=" + folder().string();
  for (const char* more :
       {install_.library_path.c_str(), static_cast<const char*>(std::getenv("LD_LIBRARY_PATH"))}) {
    if (more != nullptr && *more != '\0') setting.append(":").append(more);
  }
  return setting;
}

Command ServerEnvironment::command(std::vector<std::string> arguments) const {
  return {.arguments = std::move(arguments),
          // The second is for a server built with AddressSanitizer, which our preload comes before.
          .environment = {"LC_ALL=C",
                          "ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0:abort_on_error=1",
                          library_path_setting()},
          .account = account_,
          .inherited_fds = {scratch_.lease_fd()}};
}

void ServerEnvironment::run(std::vector<std::string> arguments) const {
  const std::string program = arguments.front();
  require_success(program, run_to_end(command(std::move(arguments))));
}

void ServerEnvironment::require_success(const std::string& program, const Finished& result) const {
  if (result.status == 0) return;
  throw CannotTest(fmt::format("{} failed:\n{}", program, result.output),
                   account_
                       ? fmt::format("Check the space in TMPDIR, and that user {}, who runs the "
                                     "server, can reach it and the install.",
                                     account_->user)
                       : "Check the install, and the space in TMPDIR.");
}

}  // namespace streamcheck
