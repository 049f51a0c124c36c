// --pg must have the patch, and --baseline must not.
#pragma once

#include "framework/patch/built_source.h"

namespace streamcheck {

// An install, and what it shows of a patch's C files.
struct InspectedBuild {
  InspectedBuild(Install given, const std::vector<PatchedFile>& diff);

  Install install;
  LineTables tables;
  std::vector<BuiltFile> files;  // those whose source the line tables lead to
};

// By the file name of their module.
using FunctionNames = std::map<std::string, std::set<std::string>>;

// Throws CannotTest with the slip that the user has made. `changed` has the functions that the
// patch changes, and `baseline` may be null.
void require_fitting_builds(InspectedBuild& tested, InspectedBuild* baseline,
                            const FunctionNames& changed);

}  // namespace streamcheck
