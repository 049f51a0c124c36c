#include "framework/server/server_log.h"

#include <sstream>
#include <utility>

#include "framework/evidence/server_message.h"
#include "framework/model/errors.h"

namespace streamcheck {
namespace {

std::optional<std::string> rest_of_line(const std::string& log, std::string_view marker) {
  const std::size_t start = log.find(marker);
  if (start == std::string::npos) return std::nullopt;
  const std::size_t from = start + marker.size();
  return log.substr(from, log.find('\n', from) - from);
}

}  // namespace

bool is_ready(const std::string& log) {
  return log.find("ready to accept connections") != std::string::npos;
}

bool child_was_killed(const std::string& log) {
  return rest_of_line(log, "was terminated by signal ").value_or("").starts_with("9:");
}

std::string last_lines(const std::string& log) {
  constexpr int lines = 8;
  const std::string text = "\n" + log.substr(0, log.find_last_not_of('\n') + 1);
  std::size_t start = text.size();
  for (int line = 0; line < lines && start > 0; ++line) start = text.rfind('\n', start - 1);
  return text.substr(start + 1);
}

std::optional<std::string> crashed_statement(const std::string& log) {
  if (!rest_of_line(log, "LOG:  terminating any other active server processes"))
    return std::nullopt;
  return rest_of_line(log, "Failed process was running: ").value_or("");
}

std::vector<std::pair<std::string, std::string>> leak_warnings(const std::string& log) {
  std::vector<std::pair<std::string, std::string>> warnings;
  std::istringstream lines(log);
  bool awaits_statement = false;
  for (std::string line; std::getline(lines, line);) {
    if (const auto warning = rest_of_line(line, "] WARNING:  ")) {
      awaits_statement = is_leak_warning(*warning);
      if (awaits_statement) warnings.emplace_back(*warning, "");
    } else if (const auto statement = rest_of_line(line, "] STATEMENT:  ");
               statement && std::exchange(awaits_statement, false)) {
      warnings.back().second = *statement;
    }
  }
  return warnings;
}

Rows logged_by(int pid, const std::string& log) {
  const std::string marker = "[" + std::to_string(pid) + "] LOG:  ";
  Rows messages;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (auto message = rest_of_line(line, marker)) messages.push_back(std::move(*message));
  }
  return messages;
}

void refuse_if_machine_failed(const std::string& message) {
  for (const char* sign : {"No space left on device", "Disk quota exceeded", "File too large"}) {
    const std::size_t at = message.find(sign);
    if (at == std::string::npos) continue;
    const std::size_t from = message.rfind('\n', at) + 1;
    throw CannotTest(
        "the server ran out of disk space: " + message.substr(from, message.find('\n', at) - from),
        "Free some, or set TMPDIR to a folder with 1 GB free.");
  }
}

CrashOrHang crash_in_log(const std::string& log, const std::optional<SqlError>& last_error) {
  if (const auto line = rest_of_line(log, "TRAP: failed Assert(\"")) {
    return {false, "assert-" + stable_title(line->substr(0, line->find("\"), File"))),
            "failed Assert(\"" + line->substr(0, line->rfind(", PID: "))};
  }
  if (const auto line = rest_of_line(log, "SUMMARY: AddressSanitizer: ")) {
    return {false, line->substr(0, line->find(' ')), "AddressSanitizer: " + *line};
  }
  if (const auto line = rest_of_line(log, "PANIC:  ")) {
    return {false, "panic-" + stable_title(*line), "PANIC: " + *line};
  }
  if (const auto line = rest_of_line(log, "was terminated by signal ")) {
    const std::optional<std::string> site = rest_of_line(log, crash_site_prefix);
    const std::string how = *line + (site ? " in " + *site + "()" : "");
    return {child_was_killed(log), stable_title(how),
            "a server process was terminated by signal " + how};
  }
  const std::string message = last_error ? last_error->message : last_lines(log);
  return {false, "lost-" + stable_title(message), "the connection was lost: " + message};
}

}  // namespace streamcheck
