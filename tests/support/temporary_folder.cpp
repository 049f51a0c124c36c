#include "tests/support/temporary_folder.h"

#include <cstdlib>

#include "framework/system/descriptor.h"
#include "framework/system/files.h"

namespace streamcheck {

namespace fs = std::filesystem;

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::temp_directory_path() / "sc-test-XXXXXX";
  or_throw(mkdtemp(name.data()) != nullptr ? 0 : -1, "make a temporary folder");
  path_ = name;
  fs::permissions(path_, fs::perms::group_exec | fs::perms::others_exec, fs::perm_options::add);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TemporaryFolder::write(const std::string& name, std::string_view content) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  write_file_atomically(file, content);
  return file;
}

fs::path TemporaryFolder::write_script(const std::string& name, const std::string& sh_code) const {
  fs::path file = write(name, "#!/bin/sh\n" + sh_code + "\n");
  fs::permissions(file, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                  fs::perm_options::add);
  return file;
}

}  // namespace streamcheck
