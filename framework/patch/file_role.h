#pragma once

#include <string>

namespace streamcheck {

enum class FileRole {
  c_source,
  other_source,  // the server's code or catalogs are made from it, as from gram.y or pg_proc.dat
  aside,         // documentation, a test, a client program or a part of the build system
};

// By its path in PostgreSQL's tree or an extension's. A C file that is said to be aside may still
// be in the install's line tables, as a test module is.
FileRole role_of_file(const std::string& path);

bool is_c_file(const std::string& path);

}  // namespace streamcheck
