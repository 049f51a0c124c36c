// What the server's errors and warnings mean.
#pragma once

#include <string>

#include "framework/model/outcomes/sql_error.h"

namespace streamcheck {

bool is_out_of_buffers(const SqlError& error);

bool is_cancellation(const SqlError& error);
bool is_deadlock(const SqlError& error);

// The server blames itself or a relation's file, and not the statement.
bool is_internal_error(const SqlError& error);
// The same, but for the plain XX000 of elog(ERROR), with which much code also refuses an argument.
bool reports_damage(const SqlError& error);

bool is_leak_warning(const std::string& warning);
// For a signature. It says what kind of thing was leaked.
std::string title_of_leak(const std::string& warning);

// Replaces numbers and quoted names, to make a message fit for a signature.
std::string stable_title(const std::string& message);

}  // namespace streamcheck
