#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace streamcheck {

// A folder that lasts as long as this object. The server's account can pass through it.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

  // Both make the folders on the way, and give the file's whole path.
  std::filesystem::path write(const std::string& name, std::string_view content) const;
  std::filesystem::path write_script(const std::string& name, const std::string& sh_code) const;

 private:
  std::filesystem::path path_;
};

}  // namespace streamcheck
