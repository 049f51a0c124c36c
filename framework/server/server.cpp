#include "framework/server/server.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <cstring>
#include <sstream>

#include "framework/evidence/runs.h"
#include "framework/server/given_settings.h"
#include "framework/server/hook_check.h"
#include "framework/server/initdb.h"
#include "framework/server/io_uring_support.h"
#include "framework/server/server_log.h"
#include "framework/server/sessions.h"
#include "framework/sql/quoting.h"
#include "framework/system/files.h"
#include "framework/system/locations.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;

bool can_use_direct_io(const fs::path& file) {
  return Descriptor(open(file.c_str(), O_RDONLY | O_DIRECT | O_CLOEXEC)).get() >= 0;
}

void shut_down(Cluster& cluster) {
  if (cluster.shut_down_cleanly()) return;
  throw CannotTest("the server does not shut down cleanly:\n" + last_lines(cluster.log()),
                   "Check the install, and the space in TMPDIR.");
}

}  // namespace

std::string probe_functions() {
  return read_file(data_folder() / "probe-sources/framework/probe/functions.sql");
}

Server::Server(Install install, const Targets& targets, const Announce& announce,
               const Patch* patch, Settings given)
    : environment_(std::move(install), announce), patch_(patch), given_(std::move(given)) {
  initialise_template(environment_);
  has_direct_io_ = can_use_direct_io(environment_.template_folder() / "PG_VERSION");
  if (!has_direct_io_) notes_.emplace_back("direct I/O is left out: TMPDIR's file system lacks it");

  Settings settings = given_;
  settings.insert({{"fsync", "off"}, {"autovacuum", "off"}, {"max_wal_senders", "0"}});
  Cluster cluster(environment_, environment_.template_folder(), settings);
  Sessions sessions(cluster);
  if (sessions.require("SHOW block_size") != Rows{std::to_string(faults::block_bytes)}) {
    throw CannotTest("this server's blocks are not 8 kB", "Build it with the default block size.");
  }
  has_assertions_ = sessions.require("SHOW debug_assertions") == Rows{"on"};
  segment_blocks_ = std::stoll(
      sessions.require("SELECT setting FROM pg_settings WHERE name = 'segment_size'").at(0));
  if (segment_blocks_ > usual_segment_blocks)
    notes_.emplace_back("no case reads across a segment's end: segments are larger than 1 GB");
  learn_settings(
      sessions.require("SELECT name || ' ' || CASE vartype WHEN 'integer' THEN "
                       "min_val || ' ' || max_val ELSE '' END FROM pg_settings"));
  for (const auto& [name, value] : given_) {
    for (const std::string& setting : sessions.require(
             "SELECT setting FROM pg_settings WHERE name = " + sql::quote_literal(name)))
      given_values_[name] = settings_[name] ? Value{std::stoll(setting)} : Value{setting};
  }
  const Rows offered =
      sessions.require("SELECT unnest(enumvals) FROM pg_settings WHERE name = 'io_method'");
  define_functions(sessions, targets);
  try {
    sessions.require("VACUUM (FREEZE)");
  } catch (const ServerLost& lost) {
    // The cases can do without it, and may well show the same bug.
    crash_in_set_up_ = {fmt::format("VACUUM (FREEZE) of a new database fails in {}: {}",
                                    this->install().bin_folder.string(), lost.crash_or_hang.detail),
                        "Run that statement after initdb. If your patch changes VACUUM or its "
                        "reads, it is the likely cause."};
    cluster.crash_and_restart();
    cluster.connect();
  }
  shut_down(cluster);
  blind_hooks_ = check_hooks(*this);
  find_io_methods(offered);
}

void Server::learn_settings(const Rows& rows) {
  for (const std::string& row : rows) {
    std::istringstream words(row);
    std::string name;
    Range range{};
    words >> name;
    settings_[name] = words >> range.min >> range.max ? std::optional(range) : std::nullopt;
  }
}

void Server::define_functions(Sessions& sessions, const Targets& targets) {
  sessions.require(probe_functions());
  for (const std::string& name : sessions.require("SELECT name FROM pg_available_extensions")) {
    extensions_.insert(name);
  }
  std::set<std::string> defined{""};
  for (const Target* target : targets) {
    if (missing_extension(*target)) continue;
    for (const std::string& extension : target->extensions) {
      sessions.require(fmt::format("CREATE EXTENSION IF NOT EXISTS {}", extension));
    }
    if (defined.insert(target->definitions).second) sessions.require(target->definitions);
  }
  for (const std::string& name : sessions.require(
           "SELECT proname FROM pg_proc WHERE pronamespace = 'streamcheck'::regnamespace"))
    functions_.insert(name);
  sessions.require("CREATE TYPE last_of_the_template");
}

void Server::find_io_methods(const Rows& offered) {
  io_methods_ = {"sync"};
  if (offered.empty()) {
    notes_.push_back(
        fmt::format("PostgreSQL {} has no io_method, so only sync is run", install().version));
    return;
  }
  io_methods_.emplace_back("worker");
  if (std::ranges::count(offered, "io_uring") == 0) {
    notes_.emplace_back("io_uring is left out: the server was built without liburing");
    return;
  }
  try {
    Cluster cluster(environment_, environment_.template_folder(),
                    {{"io_method", "io_uring"},
                     {"max_connections", "5"},
                     {"shared_buffers", "128"},
                     {"fsync", "off"},
                     {"autovacuum", "off"}});
    cluster.connect();
    shut_down(cluster);
    io_methods_.emplace_back("io_uring");
    kinds_without_io_uring_ = fault_kinds_without_io_uring();
    for (const std::string& kind : names_of_kinds(kinds_without_io_uring_))
      notes_.push_back(kind + " is left out under io_uring: the kernel cannot produce it");
  } catch (const CannotTest& error) {
    if (std::strstr(error.what(), "io_uring") == nullptr) throw;
    notes_.emplace_back("io_uring is left out: the kernel does not allow it");
  }
}

std::optional<std::string> Server::missing_extension(const Target& target) const {
  for (const std::string& extension : target.extensions) {
    if (!extensions_.contains(extension)) return extension;
  }
  return std::nullopt;
}

Settings Server::supported(const Settings& wanted, const Settings& of_target) const {
  Settings result;
  for (const auto& [name, value] : wanted) {
    // 19 sizes its pool of I/O workers between two bounds.
    if (name == "io_workers" && settings_.contains("io_min_workers")) {
      result["io_min_workers"] = result["io_max_workers"] = value;
    }
    const auto setting = settings_.find(name);
    if (setting == settings_.end() || (name == "debug_io_direct" && !has_direct_io_)) continue;
    const std::optional<Range>& range = setting->second;
    result[name] =
        range ? std::to_string(std::clamp<Number>(std::stoll(value), range->min, range->max))
              : value;
    // Its range has a gap: a ring is at least 128 kB, and 0 means none.
    if (name == "vacuum_buffer_usage_limit" && value != "0")
      result[name] = std::to_string(std::max(128LL, std::stoll(value)));
  }
  // The pool then grows and shrinks while a case runs.
  if (result.contains("io_worker_idle_timeout") && result.at("io_worker_idle_timeout").size() == 1)
    result["io_min_workers"] = "1";
  for (const Settings* given : {&of_target, &given_}) {
    for (const auto& [name, value] : *given) override_setting(result, name, value);
  }
  return result;
}

Settings Server::supported_in_a_session(const Settings& wanted, const Settings& of_target) const {
  Settings result = supported(wanted);
  std::erase_if(result, [&](const auto& setting) {
    return given_.contains(setting.first) || of_target.contains(setting.first);
  });
  return result;
}

}  // namespace streamcheck
