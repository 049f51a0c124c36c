#include "framework/workloads/test_suite.h"

#include <gmock/gmock.h>

#include "tests/support/refusal.h"
#include "tests/support/temporary_folder.h"

namespace streamcheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> scripts_of(const TestSuite& suite) {
  std::vector<std::string> names;
  names.reserve(suite.scripts.size());
  for (const TestScript& script : suite.scripts)
    names.push_back(script.name() + (script.use == TestScript::prepares ? " prepares" : ""));
  return names;
}

TEST(TestSuites, FollowTheMakefile) {
  const TemporaryFolder folder;
  for (const char* name : {"a", "b", "init"})
    folder.write(std::string("test/sql/") + name + ".sql", "");
  folder.write("my.conf", "wal_level = 'logical' # why\nport = 1\n");
  folder.write("Makefile",
               "REGRESS = init \\\n\tb\nREGRESS_OPTS = --load-extension=mine --temp-config "
               "$(srcdir)/my.conf\n");
  const TestSuite suite = suites_at(folder.path()).at(0);
  EXPECT_THAT(scripts_of(suite), ElementsAre("init", "b", "a"));
  EXPECT_THAT(suite.extensions, ElementsAre("mine"));
  EXPECT_EQ(suite.settings, (Settings{{"wal_level", "logical"}}));
  EXPECT_THAT(scripts_of(suites_at(folder / "test/sql/a.sql").at(0)),
              ElementsAre("init prepares", "a"));
}

TEST(TestSuites, FollowTheSchedule) {
  const TemporaryFolder folder;
  for (const char* name : {"a", "b", "test_setup"})
    folder.write(std::string("sql/") + name + ".sql", "");
  folder.write("parallel_schedule", "# test: a\ntest: test_setup\ntest: b a\n");
  EXPECT_THAT(scripts_of(suites_at(folder / "sql").at(0)), ElementsAre("test_setup", "b", "a"));
}

TEST(TestSuites, AreRefusedWithWhatToDo) {
  const TemporaryFolder folder;
  const auto refusal = [](const std::filesystem::path& path) {
    return refusal_of([&] { suites_at(path); });
  };
  EXPECT_THAT(refusal(folder / "missing.sql"), HasSubstr("cannot read"));
  EXPECT_THAT(refusal(folder.path()), HasSubstr("holds no psql script"));
  EXPECT_THAT(refusal(folder.write("t/001.pl", "")), HasSubstr("exec --patch"));
  EXPECT_THAT(refusal(folder.write("wide.sql", std::string("S\0E\0", 4))), HasSubstr("UTF-8"));
}

}  // namespace
}  // namespace streamcheck
