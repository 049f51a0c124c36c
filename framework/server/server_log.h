#pragma once

#include <optional>
#include <string>

#include "framework/model/outcomes/outcome.h"

namespace streamcheck {

// Its messages of the severity LOG.
Rows logged_by(int pid, const std::string& log);

bool is_ready(const std::string& log);
bool child_was_killed(const std::string& log);
std::string last_lines(const std::string& log);

// Titles a crash by its most telling line.
CrashOrHang crash_in_log(const std::string& log, const std::optional<SqlError>& last_error);

// What the process that crashed was running, which may be nothing, if one crashed.
std::optional<std::string> crashed_statement(const std::string& log);

// Each with the first line of its statement.
std::vector<std::pair<std::string, std::string>> leak_warnings(const std::string& log);

// A full disk is no bug of the server's.
void refuse_if_machine_failed(const std::string& message);

}  // namespace streamcheck
