// Where a macro, a constant or a declaration is used, in the sources that an install was built
// from.
#pragma once

#include "framework/patch/built_source.h"
#include "framework/patch/source_code.h"

namespace streamcheck {

struct Uses {
  Places places;
  bool is_mentioned = false;  // anywhere but in its own declaration
  bool decides_what_is_compiled = false;
};

class BuiltSources {
 public:
  BuiltSources(LineTables& tables, const std::vector<BuiltFile>& patched);

  // Null if the build's text of it is gone.
  SourceCode* code_of(const std::string& source);

  // Of what `declaration` declares in that source. It may be one that the patch has removed, and
  // uses count through other macros and declarations.
  Uses uses_of(const c_source::Piece& declaration, const std::string& source);

 private:
  struct Search {
    Uses uses;
    std::set<std::string> names;
  };

  void add_uses(const c_source::Piece& declaration, const std::string& source, Search& search);
  void add_uses_in(const std::string& source, const std::string& name,
                   const c_source::Piece& declaration, Search& search);
  std::vector<std::string> sources_that_see(const c_source::Piece& declaration,
                                            const std::string& name, const std::string& source);

  LineTables& tables_;
  std::map<std::string, std::string> bytes_;  // of every source, once a search needs them
  std::map<std::string, std::optional<SourceCode>> code_;
  const std::vector<BuiltFile>& patched_;
};

}  // namespace streamcheck
