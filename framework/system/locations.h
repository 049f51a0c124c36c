// Our own files, found relative to the running program, in a build tree and in an install alike.
#pragma once

#include <filesystem>

namespace streamcheck {

inline std::filesystem::path own_prefix() {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
}

inline std::filesystem::path data_folder() {
  return own_prefix() / "share/streamcheck";
}

inline std::filesystem::path fault_library() {
  return own_prefix() / "lib/streamcheck/libstreamcheck_faults.so";
}

}  // namespace streamcheck
