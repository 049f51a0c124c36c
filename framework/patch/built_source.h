// What an install was built from. A line table gives the line and column of each piece of code, so
// it fits only a text that has a token at each of those places. That tells most patches from their
// base without a look at any time stamp.
#pragma once

#include "framework/patch/file_versions.h"
#include "framework/patch/line_tables.h"

namespace streamcheck {

// Whether the install has a file's part of the patch. Of several files, the later of these counts.
enum class Presence {
  unknown,
  by_time,     // the source has it, and is older than the install
  by_content,  // the install shows it
  lacking,
};

struct BuiltFile {
  std::string path;    // as the diff has it
  std::string source;  // as the line tables have it, or empty
  FileVersions versions;
  Presence presence = Presence::unknown;
  bool source_has_the_patch = false;  // as it is now
  bool may_be_stale = false;          // it has, but may have been edited since the build
};

// Remembers a source that it finds to be the built one, in the cache. An edit that moves no token
// can then be told from a touch.
BuiltFile built_file(const PatchedFile& diff, LineTables& tables, const Install& install);

// Of a file that the patch does not touch. Gives nothing if the build's text is gone.
std::optional<c_source::Text> built_text(const std::string& source, LineTables& tables);

}  // namespace streamcheck
