#pragma once

#include <filesystem>
#include <string>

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
  std::string build_id;
  bool is_provisioned = false;  // by us, so it never changes
};

// `choice` is an install prefix, a build folder, a pg_config, a release number to provision, or
// empty for the default.
Install find_install(const std::string& choice, const Announce& announce);

// Where its contrib modules are.
std::filesystem::path library_folder_of(const Install& install);

}  // namespace streamcheck
