#include "framework/evidence/server_message.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace streamcheck {

bool is_out_of_buffers(const SqlError& error) {
  return error.message.ends_with("no unpinned buffers available") ||
         error.message.ends_with("no empty local buffer available");
}

bool is_cancellation(const SqlError& error) {
  return error.sqlstate == "57014";
}

bool is_deadlock(const SqlError& error) {
  return error.sqlstate == "40P01";
}

bool reports_damage(const SqlError& error) {
  // An error about a file has the SQLSTATE of whatever errno was.
  const auto names = [&](const char* folder) {
    return error.message.find(folder) != std::string::npos;
  };
  return error.sqlstate == "XX001" || error.sqlstate == "XX002" ||
         std::ranges::any_of(std::array{"file \"base/", "file \"global/", "file \"pg_tblspc/"},
                             names);
}

bool is_internal_error(const SqlError& error) {
  return (error.sqlstate.starts_with("XX") && !is_out_of_buffers(error)) || reports_damage(error);
}

bool is_leak_warning(const std::string& warning) {
  constexpr std::array signs{"resource was not closed",
                             "buffer refcount leak",
                             "local buffer refcount leak",
                             "leaked AIO",
                             "AIO handle was not",
                             "open AIO batch",
                             "leaking AIO",
                             "detected write past chunk end",
                             "problem in alloc set"};
  return std::ranges::any_of(signs, [&](const char* sign) { return warning.starts_with(sign); });
}

std::string title_of_leak(const std::string& warning) {
  constexpr std::string_view of_a_resource = "resource was not closed: ";
  if (!warning.starts_with(of_a_resource))
    return stable_title(warning.substr(0, warning.find(':')));
  // Its kind is named up to the first number, address or name. A pin begins with its buffer's
  // number.
  const std::string resource = warning.substr(of_a_resource.size());
  const std::string kind = resource.substr(0, resource.find_first_of("0123456789([\""));
  return stable_title(std::string(of_a_resource) + (kind.empty() ? "buffer pin" : kind));
}

std::string stable_title(const std::string& message) {
  constexpr std::size_t max_length = 72;
  std::string title;
  bool quoted = false;
  for (const unsigned char character : message.substr(0, message.find('\n'))) {
    if (character == '"') quoted = !quoted;
    if (!quoted && std::isalpha(character) != 0) {
      title += static_cast<char>(std::tolower(character));
    } else if (!title.empty() && title.back() != '-') {
      title += '-';
    }
  }
  title.resize(std::min(title.size(), max_length));
  if (title.ends_with('-')) title.pop_back();
  return title;
}

}  // namespace streamcheck
