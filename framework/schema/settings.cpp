#include "framework/schema/settings.h"

#include <fmt/core.h>

namespace streamcheck {
namespace {

constexpr Number gigabyte_blocks = 131'072;

Parameter seldom_on(std::string name) {
  return choice(std::move(name), {"off", "off", "off", "on"});
}

}  // namespace

Parameters server_settings(const Target& target) {
  Parameters settings{
      among("shared_buffers", {128, 16, 32, 64, 256, 512, 1024, 1024, 2048, 2048, 4096, 4096, 16384,
                               16384, gigabyte_blocks})
          .always(),
      among("max_connections", {5, 20, 100, 300}),
      among("temp_buffers", {100, 100, 100, 128, 256, 1024, gigabyte_blocks}),
      choice("debug_io_direct", {"", "", "data"}),
      among("io_max_combine_limit", {128, 32, 16, 4, 1}),
      among("io_max_concurrency", {1, 2, 8, 64, 1024}),
      among("io_workers", {1, 2, 3, 8}),
  };
  if (target.sql.empty())
    settings.push_back(choice("wal_level", {"replica", "minimal", "logical"}));
  settings.push_back(among("io_worker_idle_timeout", {60'000, 60'000, 2}));
  return settings;
}

Parameters session_settings(const Target& target) {
  Parameters settings{
      among("effective_io_concurrency", {0, 1, 2, 4, 16, 64, 1000}),
      among("maintenance_io_concurrency", {0, 1, 2, 4, 16, 64, 1000}),
      among("io_combine_limit", {1, 2, 3, 4, 8, 16, 32, 128}),
      among("vacuum_buffer_usage_limit", {0, 128, 256, 2048, 16'777'216}),
  };
  if (!target.sql.empty()) return settings;
  // A longer delay only sleeps longer.
  settings +=
      {choice("default_transaction_isolation",
              {"read committed", "repeatable read", "serializable", "serializable"}),
       choice("vacuum_cost_delay", {"0", "0.01", "0.01", "0.1"}),
       among("vacuum_cost_limit", {10'000, 200, 1}), choice("track_io_timing", {"off", "on"})};
  if (target.survives_zeroed_pages)
    settings += {seldom_on("zero_damaged_pages"), seldom_on("ignore_checksum_failure")};
  return settings;
}

Parameters settings_without_restart(const Target& target) {
  if (!target.sql.empty()) return session_settings(target);
  return session_settings(target) +
         Parameters{among("tablespace_io_concurrency", {-1, -1, -1, -1, 0, 1, 3, 1000}).in_c(),
                    seldom_on("flushes_caches").in_c()};
}

std::string setting_text(const Value& value) {
  const auto* number = std::get_if<Number>(&value);
  return number != nullptr ? std::to_string(*number) : std::get<std::string>(value);
}

Settings settings_among(const Case& tested, const Parameters& parameters) {
  Settings settings;
  for (const Parameter& parameter : parameters) {
    const auto found = tested.settings.find(parameter.name);
    if (found != tested.settings.end()) settings[parameter.name] = setting_text(found->second);
  }
  return settings;
}

bool is_on(const Case& tested, const std::string& setting) {
  return tested.settings.contains(setting) && tested.settings.word(setting) == "on";
}

std::string tablespace_sql(const Case& tested) {
  const Number concurrency = tested.settings.number_or("tablespace_io_concurrency", -1);
  // The two differ, so that taking one for the other shows.
  return concurrency < 0 ? "ALTER TABLESPACE pg_default RESET (effective_io_concurrency, "
                           "maintenance_io_concurrency)"
                         : fmt::format(
                               "ALTER TABLESPACE pg_default SET (effective_io_concurrency = {}, "
                               "maintenance_io_concurrency = {})",
                               concurrency, concurrency == 1 ? 2 : concurrency / 2);
}

}  // namespace streamcheck
