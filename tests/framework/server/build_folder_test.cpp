#include "framework/server/build_folder.h"

#include <gmock/gmock.h>

#include "framework/server/install.h"
#include "tests/support/refusal.h"
#include "tests/support/temporary_folder.h"

namespace streamcheck {
namespace {

std::string refusal_of_pg(const std::filesystem::path& choice) {
  return refusal_of([&] { find_install(choice, {}); });
}

// Answers as a pg_config does that was moved there.
void write_install(const TemporaryFolder& folder, const std::string& prefix,
                   const std::string& flags = "") {
  folder.write(prefix + "/bin/postgres", "old");
  folder.write(prefix + "/include/storage/read_stream.h", "");
  folder.write_script(prefix + "/bin/pg_config",
                      "p=$(dirname \"$(dirname \"$0\")\")\ncase $1 in\n"
                      "--version) printf '%s\\n' 'PostgreSQL 20devel' \"$p/bin\" \"$p/include\" "
                      "\"$p/include\" \"$p/share\";;\n"
                      "--libdir) echo \"$p/lib/x86_64-linux-gnu\";;\n*) echo '" +
                          flags + "';;\nesac");
}

TEST(BuildFolder, StandsForItsStagedInstall) {
  const TemporaryFolder folder;
  folder.write("build/meson-info/intro.json", "");
  write_install(folder, "build/tmp_install/usr/local/pgsql");
  for (const char* given :
       {"", "build", "build/tmp_install", "build/tmp_install/usr/local/pgsql"}) {
    EXPECT_EQ(find_install(folder / given, {}).library_path,
              folder / "build/tmp_install/usr/local/pgsql/lib/x86_64-linux-gnu")
        << given;
  }
}

TEST(BuildFolder, SaysHowToStageAnInstall) {
  const TemporaryFolder folder;
  folder.write("meson/meson-info/intro.json", "");
  folder.write("make/src/Makefile.global", "");
  EXPECT_THAT(refusal_of_pg(folder / "meson"), testing::HasSubstr("--suite setup"));
  EXPECT_THAT(refusal_of_pg(folder / "make"), testing::HasSubstr("regress temp-install"));
}

TEST(BuildFolder, IsRefusedIfItsServerWasRebuiltSince) {
  const TemporaryFolder folder;
  write_install(folder, "tmp_install/pgsql");
  const std::filesystem::path built = folder.write("src/backend/postgres", "new");
  last_write_time(built, last_write_time(built) + std::chrono::seconds(1));
  EXPECT_THAT(refusal_of_pg(folder.path()), testing::HasSubstr("is older than the one built"));
}

TEST(BuildFolder, IsRefusedIfALibraryOfContribWasRebuiltSince) {
  const TemporaryFolder folder;
  write_install(folder, "tmp_install/pgsql");
  folder.write("tmp_install/pgsql/lib/postgresql/bloom.so", "old");
  const auto rebuild = [&](const char* content) {
    const std::filesystem::path built = folder.write("contrib/bloom/bloom.so", content);
    last_write_time(built, last_write_time(built) + std::chrono::seconds(1));
  };
  rebuild("old");
  EXPECT_EQ(find_install(folder.path(), {}).version, "20devel");
  rebuild("new");
  EXPECT_THAT(refusal_of_pg(folder.path()), testing::HasSubstr("bloom.so in tmp_install is older"));
}

TEST(LinkTimeOptimisation, IsRefusedWithTheReason) {
  const TemporaryFolder folder;
  write_install(folder, "on", "-O2 -flto=auto");
  write_install(folder, "off", "-flto -O2 -fno-lto");
  EXPECT_THAT(refusal_of_pg(folder / "on"), testing::HasSubstr("link-time optimisation"));
  EXPECT_EQ(find_install(folder / "off", {}).version, "20devel");
}

}  // namespace
}  // namespace streamcheck
