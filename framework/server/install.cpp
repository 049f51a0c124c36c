#include "framework/server/install.h"

#include <fmt/core.h>
#include <unistd.h>

#include <set>
#include <sstream>

#include "framework/model/stable_hash.h"
#include "framework/server/build_folder.h"
#include "framework/server/server_program.h"
#include "framework/server/source_tree.h"
#include "framework/system/process.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;

constexpr const char* default_release = "18.6";
constexpr int oldest_major = 17;
constexpr const char* pg_remedy =
    "Give --pg an install prefix, a build folder, a pg_config, or a release number such as 18.6.";

void require_new_enough(Release release, const std::string& what) {
  if (release.major >= oldest_major) return;
  throw CannotTest(
      fmt::format("{} is too old: read streams came with PostgreSQL {}", what, oldest_major),
      pg_remedy);
}

Finished ask_pg_config(std::vector<std::string> command) {
  // It frees nothing, which a build with AddressSanitizer would take for a failure.
  return run_to_end({std::move(command), {"ASAN_OPTIONS=detect_leaks=0"}});
}

// Any hooked function may then be inlined at some of its callers, which no check of ours would see.
void refuse_link_time_optimisation(const Install& install) {
  const std::string flags = ask_pg_config({install.pg_config, "--cflags", "--ldflags"}).output;
  const std::size_t on = flags.rfind("-flto");
  const std::size_t off = flags.rfind("-fno-lto");
  const bool is_in_flags = on != std::string::npos && (off == std::string::npos || off < on);
  if (!is_in_flags && !has_link_time_symbols(install.bin_folder / "postgres")) return;
  throw CannotTest(fmt::format("the server in {} is built with link-time optimisation, which hides "
                               "calls of the stream functions from streamcheck",
                               install.bin_folder.string()),
                   "Build it without -flto (meson: -Db_lto=false).");
}

std::string identity_of(const Install& install) {
  std::uint64_t hash = stable_hash("");
  for (const fs::path& module : modules_of(install))
    hash = stable_hash(module.filename().string() + build_id_of(module), hash);
  return fmt::format("{:016x}{}", hash, build_id_of(install.bin_folder / "postgres"));
}

Install describe_install(const fs::path& pg_config) {
  const Finished answer = ask_pg_config({fs::absolute(pg_config), "--version", "--bindir",
                                         "--includedir", "--includedir-server", "--sharedir"});
  std::istringstream stream(answer.output);
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);

  constexpr std::string_view product = "PostgreSQL ";
  const bool answered = answer.status == 0 && lines.size() == 5 && lines[0].starts_with(product);
  const std::string version = answered ? lines[0].substr(product.size()) : "";
  const std::optional<Release> release = parse_release(version);
  if (!release) {
    throw CannotTest(fmt::format("{} is not a working pg_config", pg_config.string()), pg_remedy);
  }
  require_new_enough(*release, fmt::format("{} ({})", lines[0], pg_config.string()));

  Install install{version.substr(0, version.find(' ')),
                  *release,
                  lines[1],
                  lines[2],
                  lines[3],
                  lines[4],
                  fs::absolute(pg_config)};
  if (!fs::exists(install.bin_folder / "postgres")) {
    throw CannotTest(fmt::format("{} has no server", install.bin_folder.string()),
                     fmt::format("Install it (Debian: postgresql-{}), or choose another with --pg.",
                                 release->major));
  }
  if (!fs::exists(install.server_include_folder / "storage/read_stream.h")) {
    throw CannotTest(
        fmt::format("{} has no server headers", install.server_include_folder.string()),
        fmt::format("Install them (Debian: postgresql-server-dev-{}).", release->major));
  }
  refuse_link_time_optimisation(install);
  install.library_folder = ask_pg_config({install.pg_config, "--pkglibdir"}).output;
  install.build_id = identity_of(install);
  install.commit = commit_of(install);
  if (is_staged(pg_config))
    install.library_path = ask_pg_config({install.pg_config, "--libdir"}).output;
  return install;
}

std::optional<fs::path> find_conda_tool() {
  for (const char* name : {"micromamba", "mamba", "conda"}) {
    if (auto tool = find_program(name)) return tool;
  }
  return std::nullopt;
}

Install provision(const std::string& release, const Announce& announce) {
  require_new_enough(parse_release(release).value_or(Release{}), "PostgreSQL " + release);
  const fs::path prefix = cached("postgresql-" + release, [&](const fs::path& folder) {
    const std::optional<fs::path> tool = find_conda_tool();
    if (!tool) {
      throw CannotTest(fmt::format("PostgreSQL {} is not provisioned, and there is no micromamba, "
                                   "mamba or conda on PATH to fetch it",
                                   release),
                       "Install one of them, or give --pg the prefix of a PostgreSQL 17 or later.");
    }
    announce(
        fmt::format("installing PostgreSQL {} from conda-forge into {}", release, folder.string()));
    const Finished result =
        run_to_end({{*tool, "create", "--yes", "--quiet", "--prefix", folder, "--override-channels",
                     "--channel", "conda-forge", "postgresql=" + release}});
    if (result.status != 0) {
      throw CannotTest(
          fmt::format("cannot install PostgreSQL {}:\n{}", release, result.output),
          "Check the network and that conda-forge has this release, or give --pg a prefix.");
    }
  });
  Install install = describe_install(prefix / "bin/pg_config");
  install.is_provisioned = true;
  return install;
}

Install default_install(const Announce& announce) {
  const bool provisioned =
      fs::exists(cache_folder() / (std::string("postgresql-") + default_release) / ".complete");
  const std::optional<fs::path> on_path = find_program("pg_config");
  if (provisioned || find_conda_tool() || !on_path) return provision(default_release, announce);
  return describe_install(*on_path);
}

}  // namespace

Install find_install(const std::string& choice, const Announce& announce) {
  if (choice.empty()) return default_install(announce);
  if (choice.find_first_not_of("0123456789.") == std::string::npos && parse_release(choice)) {
    return provision(choice, announce);
  }
  std::error_code ignored;
  const fs::path given = choice;
  for (const fs::path& candidate : {given, given / "bin/pg_config", given / "pg_config"}) {
    if (fs::is_regular_file(candidate, ignored)) return describe_install(candidate);
  }
  if (const auto staged = staged_pg_config(given)) return describe_install(*staged);
  if (choice.find('/') == std::string::npos) {
    if (const auto on_path = find_program(choice)) return describe_install(*on_path);
  }
  throw CannotTest(fmt::format("there is no PostgreSQL at {}", choice), pg_remedy);
}

std::vector<fs::path> modules_of(const Install& install) {
  std::set<fs::path> libraries;
  std::error_code none_if_missing;
  for (const auto& entry : fs::directory_iterator(install.library_folder, none_if_missing)) {
    // With some layouts the clients' libraries are there too.
    const std::string name = entry.path().filename();
    const bool is_clients = name.starts_with("lib") && name != "libpqwalreceiver.so";
    if (name.ends_with(".so") && !is_clients && access(entry.path().c_str(), R_OK) == 0)
      libraries.insert(entry.path());
  }
  std::vector modules{install.bin_folder / "postgres"};
  modules.insert(modules.end(), libraries.begin(), libraries.end());
  return modules;
}

}  // namespace streamcheck
