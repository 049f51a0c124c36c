// A stock server with an extension of our own, which a test builds, patches and installs as a
// developer would. Each install has a library folder with only that extension in it.
#pragma once

#include "framework/model/patch.h"
#include "tests/support/program.h"

namespace streamcheck {

// count_blocks(regclass) reads a table through a stream.
extern const std::string tally_source;

// Of the first line that has `part`.
int line_with(const std::string& part, const std::string& source = tally_source);
std::string edited(const std::string& old_part, const std::string& new_part,
                   std::string source = tally_source);

class OwnExtension : public testing::Test {
 protected:
  static constexpr const char* source_file = "contrib/tally/tally.c";

  void save(const std::string& source, const std::string& file = source_file) const;
  // Compiles the source as it was last saved. `--pg NAME` then names the install.
  void install(const std::string& name, const Words& flags = {"-g", "-O0"},
               const std::string& compiler = "cc") const;
  // Into my.patch.
  void write_diff(const std::string& before, const std::string& after,
                  const std::string& file = source_file, int context = 3) const;
  // Installs `base` and then `patched` from one tree, and writes the diff.
  void patch_and_install(const std::string& after, const Words& flags = {"-g", "-O0"},
                         const std::string& before = tally_source) const;
  void touch_source() const;
  // tally.sql, which calls the function of the install under test.
  void write_target(const std::string& table = "TABLE") const;

  [[nodiscard]] Patch located(const std::string& pg = "patched",
                              const std::string& baseline = "") const;
  [[nodiscard]] Ran run_with(const Words& more, const std::string& pg = "patched") const;
  [[nodiscard]] Ran run_tally(const Words& more = {}) const;

  Program streamcheck;
};

}  // namespace streamcheck
