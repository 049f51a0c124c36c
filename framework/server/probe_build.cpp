#include "framework/server/probe_build.h"

#include <fmt/core.h>

#include <future>
#include <iterator>
#include <set>
#include <sstream>

#include "framework/model/concatenation.h"
#include "framework/model/stable_hash.h"
#include "framework/system/files.h"
#include "framework/system/locations.h"
#include "framework/system/process.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;
using Arguments = std::vector<std::string>;

constexpr const char* library_name = "streamcheck_probe.so";

fs::path source_folder() {
  return data_folder() / "probe-sources";
}

std::set<fs::path> files_under(const fs::path& folder) {
  std::set<fs::path> files;
  for (const auto& entry :
       fs::recursive_directory_iterator(folder, fs::directory_options::follow_directory_symlink)) {
    if (entry.is_regular_file()) files.insert(entry.path());
  }
  return files;
}

// As for CMake, CXX is a path, or else words such as "ccache g++".
Arguments compiler() {
  const char* chosen = std::getenv("CXX");
  if (chosen == nullptr || *chosen == '\0') return {"c++"};
  if (access(chosen, X_OK) == 0) return {chosen};
  std::istringstream words(chosen);
  return {std::istream_iterator<std::string>(words), {}};
}

// A killed compiler leaves its temporary files, so they go into the folder that the next attempt
// clears.
void compile(const Arguments& arguments, const fs::path& folder) {
  const Finished result = run_to_end({compiler() + arguments, {"TMPDIR=" + folder.string()}});
  if (result.status == 0) return;
  constexpr std::size_t max_output_bytes = 3000;
  throw CannotTest(
      "cannot compile our server module for this install:\n" +
          result.output.substr(0, max_output_bytes),
      "It needs g++, libfiu-dev and libzydis-dev. If a patch changed an interface that "
      "it uses, adapt framework/probe/versions.h.");
}

// Most of a file's time goes into the server's headers, so many files are compiled as one.
fs::path write_unit(const std::string& part, const fs::path& folder) {
  std::string includes;
  for (const fs::path& file : files_under(source_folder() / part)) {
    if (file.extension() == ".cpp")
      includes +=
          fmt::format("#include \"{}\"\n", file.lexically_relative(source_folder()).string());
  }
  fs::path unit = folder / (part + ".cpp");
  write_file_atomically(unit, includes);
  return unit;
}

void compile_and_link(const Install& install, const fs::path& folder) {
  const fs::path probe = source_folder() / "framework/probe";
  const Arguments flags{"@" + (probe / "compile_flags.txt").string(),
                        "-I",
                        source_folder(),
                        "-isystem",
                        install.server_include_folder,
                        "-idirafter",
                        probe / "missing_headers",
                        "-idirafter",
                        install.include_folder};
  fs::create_directories(folder);
  Arguments objects;
  std::vector<std::future<void>> compilers;
  for (const char* part : {"framework", "targets"}) {
    const fs::path unit = write_unit(part, folder);
    objects.push_back(unit.string() + ".o");
    compilers.push_back(std::async(std::launch::async, compile,
                                   flags + Arguments{"-pipe", "-c", unit, "-o", objects.back()},
                                   folder));
  }
  for (auto& running : compilers) running.get();
  compile(objects + Arguments{"-shared", "-o", folder / library_name, "-Wl,--as-needed", "-lfiu",
                              "-lZydis"},
          folder);
  for (const std::string& object : objects) fs::remove(object);
}

}  // namespace

std::string probe_cache_key(const Install& install) {
  std::uint64_t hash = stable_hash(install.version);
  const auto add = [&](const fs::path& folder) {
    for (const fs::path& file : files_under(folder)) hash = stable_hash(read_file(file), hash);
  };
  add(source_folder());
  if (install.is_provisioned) {
    hash = stable_hash(install.build_id, hash);
  } else {
    add(install.server_include_folder);
  }
  return fmt::format("probe-{:016x}", hash);
}

fs::path build_probe(const Install& install, const Announce& announce) {
  const fs::path built = cached(probe_cache_key(install), [&](const fs::path& folder) {
    announce(fmt::format("compiling our server module for PostgreSQL {}", install.version));
    compile_and_link(install, folder);
  });
  return built / library_name;
}

}  // namespace streamcheck
