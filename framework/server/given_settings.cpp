#include "framework/server/given_settings.h"

#include <fmt/core.h>

#include <regex>
#include <set>

#include "framework/model/errors.h"

namespace streamcheck {

bool can_be_given(const std::string& name) {
  static const std::set<std::string> ours{"config_file",
                                          "data_directory",
                                          "dynamic_library_path",
                                          "external_pid_file",
                                          "hba_file",
                                          "io_method",
                                          "lc_messages",
                                          "listen_addresses",
                                          "log_destination",
                                          "log_line_prefix",
                                          "log_error_verbosity",
                                          "log_min_messages",
                                          "logging_collector",
                                          "port",
                                          "restart_after_crash",
                                          "unix_socket_directories",
                                          "zero_damaged_pages",
                                          "ignore_checksum_failure"};
  return !ours.contains(name);
}

void override_setting(Settings& settings, const std::string& name, const std::string& value) {
  std::string& kept = settings[name];
  const bool adds = name == preloaded_libraries && !kept.empty();
  if (!adds) {
    kept = value;
  } else if (!value.empty() && ("," + kept + ",").find("," + value + ",") == std::string::npos) {
    kept += "," + value;
  }
}

void add_given_setting(const std::string& text, Settings& settings) {
  constexpr std::size_t max_bytes = 900;
  static const std::regex form(R"(\s*([A-Za-z_][\w.-]*)\s*=\s*(?:'([^'\n\r]*)'|(.*?))\s*)");
  std::smatch parts;
  if (text.size() > max_bytes || !std::regex_match(text, parts, form)) {
    throw CannotTest(fmt::format("`{}` is not a setting with its value", text.substr(0, 80)),
                     fmt::format("Write NAME=VALUE, on one line of at most {} bytes.", max_bytes));
  }
  std::string name = parts[1];
  for (char& character : name)
    character = character == '-' ? '_' : static_cast<char>(std::tolower(character));
  if (!can_be_given(name)) {
    throw CannotTest(
        fmt::format("{} cannot be set, since streamcheck depends on its own value", name),
        name == "io_method" ? "Use --io-method." : "Leave it out.");
  }
  override_setting(settings, name, parts[parts[2].matched ? 2 : 3]);
}

}  // namespace streamcheck
