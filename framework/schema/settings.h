// The settings that cases vary. A SQL target has only those that cannot change what its statements
// mean, and sets any other itself.
#pragma once

#include "framework/model/cases/target.h"

namespace streamcheck {

// Those that take a restart.
Parameters server_settings(const Target& target);
// Those that a session sets.
Parameters session_settings(const Target& target);
// The session's, and two that are not PostgreSQL's: `tablespace_io_concurrency` and
// `flushes_caches`.
Parameters settings_without_restart(const Target& target);

// As PostgreSQL takes it.
std::string setting_text(const Value& value);
// The case's values for these.
Settings settings_among(const Case& tested, const Parameters& parameters);

bool is_on(const Case& tested, const std::string& setting);

// Gives the default tablespace the case's own I/O settings, or takes them away.
std::string tablespace_sql(const Case& tested);

}  // namespace streamcheck
