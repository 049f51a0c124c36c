#include "framework/engine/search/patch_methods.h"

namespace streamcheck {
namespace {

bool has_work_under(const std::string& method, const std::string& path) {
  const std::string folder = "src/backend/storage/aio/";
  if (path.starts_with(folder + "method_")) return path == folder + "method_" + method + ".c";
  return method != "sync" || !path.starts_with(folder + "aio");
}

}  // namespace

std::vector<std::string> io_methods_near(const Patch& patch,
                                         const std::vector<std::string>& methods) {
  std::vector<std::string> near = methods;
  std::erase_if(near, [&](const std::string& method) {
    return std::ranges::none_of(
        patch.files, [&](const PatchedFile& file) { return has_work_under(method, file.path); });
  });
  return near.empty() ? methods : near;
}

}  // namespace streamcheck
