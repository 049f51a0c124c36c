#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "framework/model/build_name.h"
#include "framework/model/release.h"
#include "framework/system/cache.h"

namespace streamcheck {

struct Install {
  std::string version;  // as PostgreSQL writes it: 18.6, 19beta3, 20devel
  Release release;
  std::filesystem::path bin_folder;
  std::filesystem::path include_folder;
  std::filesystem::path server_include_folder;
  std::filesystem::path share_folder;
  std::filesystem::path pg_config;
  // Of an install that is staged in a build folder, whose programs look for libraries elsewhere.
  std::filesystem::path library_path;
  std::filesystem::path library_folder;
  std::string build_id;         // a digest of its modules' ids, and then the server's own id
  std::string commit;           // if it is known
  bool is_provisioned = false;  // by us, so it never changes
};

// `choice` is an install prefix, a build folder, a pg_config, a release number to provision, or
// empty for the default.
Install find_install(const std::string& choice, const Announce& announce);

inline BuildName name_of(const Install& install, bool has_assertions = false) {
  return {install.version, install.bin_folder.parent_path(), install.build_id, has_assertions,
          install.commit};
}

// The server, and then every library that it may load from its library folder.
std::vector<std::filesystem::path> modules_of(const Install& install);

}  // namespace streamcheck
