// Full disks, denied calls, odd settings. Each test's Program also checks that no process or file
// is left behind.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <nlohmann/json.hpp>

#include "framework/server/install.h"
#include "framework/system/files.h"
#include "tests/support/denied_calls.h"
#include "tests/support/program.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

const Words short_run{"run", "prewarm", "--seed", "1", "--cases", "3"};

Install tested_install() {
  return find_install(chosen_pg(), [](const std::string&) {});
}

testing::AssertionResult passed(const Ran& ran, const std::string& remark = "") {
  if (ran.status == 0 && ran.out.find(", seed ") != std::string::npos &&
      ran.out.find(remark) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << ran;
}

// Runs the shell code first, with a mount table of its own.
Ran run_after_mounting(Program& streamcheck, const std::string& code, const Words& arguments) {
  return streamcheck.run_other(Words{"unshare", "--mount", "sh", "-ec", code + "; \"$@\"", "sh"} +
                               streamcheck.command_line(arguments));
}

bool can_mount() {
  return run_to_end({{"unshare", "--mount", "mount", "-t", "tmpfs", "none", "/dev/shm"}}).status ==
         0;
}

TEST(Conditions, NoServerOutlivesAKilledDriver) {
  Program streamcheck;
  Running run = streamcheck.start({"run", "seq-scan", "--time", "1h"});
  ASSERT_TRUE(eventually([&] { return streamcheck.server_processes().size() >= 10; }));
  run.signal(SIGKILL);
  EXPECT_EQ(run.wait().status, 128 + SIGKILL);
}

TEST(Conditions, AfterKillsDuringSetUpTwoRunsShareTheCacheAndTheOutput) {
  Program streamcheck;
  const TemporaryFolder cache;
  const Install install = find_install("18.6", [](const std::string&) {});
  // Both stand-ins hang the first time, half way through their work.
  const std::string once = "[ -e \"$0.hung\" ] || { touch \"$0.hung\"; exec sleep 600; }\n";
  cache.write_script("bin/micromamba", "mkdir -p \"$5/bin\"\n" + once + "ln -s '" +
                                           (install.bin_folder / "pg_config").string() +
                                           "' \"$5/bin/\"");
  // As g++ does, it makes a temporary file first.
  cache.write_script("bin/c++", "mktemp >/dev/null\n" + once + "exec g++ \"$@\" -O0");
  streamcheck.environment = {"STREAMCHECK_CACHE=" + (cache / "cache").string(), "CXX=env c++",
                             "PATH=" + (cache / "bin").string() + ":" + std::getenv("PATH")};
  const Words run{"run",         "seq-scan",    "--pg",   "18.6", "--mutant", "strategy-dropped",
                  "--no-corpus", "--fail-fast", "--seed", "1",    "--jobs",   "1"};
  for (const char* sign : {"bin/micromamba.hung", "bin/c++.hung"}) {
    Running killed = streamcheck.start(run);
    ASSERT_TRUE(eventually([&] { return fs::exists(cache / sign); })) << killed.err();
    killed.signal(SIGKILL);
    killed.wait();
  }

  Running other = streamcheck.start(run);
  EXPECT_EQ(streamcheck.run(run).status, 1);
  EXPECT_EQ(other.wait().status, 1);
  EXPECT_EQ(streamcheck.run({"replay", "streamcheck-out", "--pg", "18.6"}).status, 1);
}

TEST(Conditions, RootsUmaskDoesNotHideTheCacheFromTheServer) {
  if (geteuid() != 0) GTEST_SKIP() << "only root's server runs under another account";
  Program streamcheck;
  streamcheck.folder.write_script("bin/micromamba",
                                  "stat -c 'mode %a' \"$(dirname \"$5\")\"; umask; exit 1");
  const std::string code = R"(umask 077; PATH=$PWD/bin:$PATH STREAMCHECK_CACHE=cache exec "$@")";
  EXPECT_TRUE(refused(streamcheck.start_in_shell(code, {"setup", "--pg", "18.6"}).wait(),
                      "mode 755\n0022"));
}

TEST(Conditions, AFullDiskIsNoFinding) {
  if (!can_mount()) GTEST_SKIP() << "mounting needs root";
  for (const std::string size : {"8m", "40m", "66m"}) {
    Program streamcheck;
    const Ran ran = run_after_mounting(
        streamcheck, "mount -t tmpfs -o size=" + size + " none \"$TMPDIR\"",
        {"run", "log-newpage-range", "--seed", "1", "--cases", "200", "--jobs", "1"});
    EXPECT_TRUE(refused(ran, "No space left on device")) << size;
  }
}

TEST(Conditions, ACommandThatFillsTheDiskIsNoFinding) {
  if (!can_mount()) GTEST_SKIP() << "mounting needs root";
  Program streamcheck;
  // A sort's temporary file writes no WAL, so the server survives.
  EXPECT_TRUE(refused(
      run_after_mounting(streamcheck, "mount -t tmpfs -o size=120m none \"$TMPDIR\"",
                         {"exec", "--io-method", "sync", "--", "psql", "-Xc",
                          "SELECT repeat('x', 1000) || generate_series(1, 1e6) ORDER BY 1"}),
      "ran out of disk space"));
}

TEST(Conditions, AResultThatCannotBeWrittenIsNoPass) {
  Program streamcheck;
  EXPECT_TRUE(refused(streamcheck.start_in_shell("exec \"$@\" >/dev/full", {"setup"}).wait(),
                      "No space left on device"));
}

const Words finds_a_mutant{
    "run",         "seq-scan", "--mutant", "eio-ends-stream", "--property", "no-early-end",
    "--no-corpus", "--seed",   "1",        "--cases",         "1"};

TEST(Conditions, AFindingOutlivesEveryOutputThatFails) {
  Program streamcheck;
  const Ran junit = streamcheck.run(finds_a_mutant + Words{"--junit", "/dev/full"});
  EXPECT_EQ(junit.status, 1) << junit;
  EXPECT_THAT(junit.out, HasSubstr("FAIL seq-scan: no-early-end"));
  EXPECT_THAT(junit.err, HasSubstr("cannot write /dev/full: No space left"));
  EXPECT_FALSE(fs::is_empty(streamcheck.folder / "streamcheck-out"));

  const Ran output = streamcheck.start_in_shell("exec \"$@\" >/dev/full", finds_a_mutant).wait();
  EXPECT_EQ(output.status, 1) << output;
  EXPECT_THAT(output.err, testing::ContainsRegex("found .*no-early-end.*cannot write the result"));
}

TEST(Conditions, ACaseThatCannotBeSavedIsPrinted) {
  if (!can_mount()) GTEST_SKIP() << "mounting needs root";
  Program streamcheck;
  const Ran ran = run_after_mounting(
      streamcheck, "mkdir out; mount -t tmpfs -o size=4k none out; echo >out/full",
      finds_a_mutant + Words{"--out", "out", "--json"});
  ASSERT_EQ(ran.status, 1) << ran;
  EXPECT_THAT(ran.err, HasSubstr("cannot write out/seq-scan-no-early-end"));
  streamcheck.folder.write("printed.toml",
                           ran.json()["findings"][0]["unsaved_case"].get<std::string>());
  EXPECT_EQ(streamcheck.run({"replay", "printed.toml"}).status, 1);
}

TEST(Conditions, WithoutAPartOfIoUringTheRestIsRun) {
  with_denied({SYS_io_uring_register, EINVAL}, [] {
    const Ran ran = Program().run(
        short_run + Words{"--pg", "18.6", "--io-method", "io_uring", "--require-complete"});
    EXPECT_TRUE(passed(ran, "eintr is left out under io_uring"));
  });
}

TEST(Conditions, ClosedStandardStreamsDoNotMatter) {
  Program streamcheck;
  EXPECT_THAT(streamcheck.start_in_shell("exec \"$@\" <&- 2>&-", {"setup"}).wait().out,
              HasSubstr("is ready"));
}

TEST(Conditions, ANoexecTmpdirIsRefused) {
  if (!can_mount()) GTEST_SKIP() << "mounting needs root";
  Program streamcheck;
  EXPECT_TRUE(refused(
      run_after_mounting(streamcheck, "mount -t tmpfs -o noexec none \"$TMPDIR\"", short_run),
      "is mounted noexec"));
}

TEST(Conditions, ACampaignResumesAfterItsDiskWasFull) {
  if (!can_mount()) GTEST_SKIP() << "mounting needs root";
  Program streamcheck;
  const Ran ran =
      run_after_mounting(streamcheck,
                         "mkdir out; mount -t tmpfs -o size=8k none out; \"$@\" || echo \"status "
                         "$?\"; mount -o remount,size=1m out",
                         {"fuzz", "seq-scan", "--mutant", "reads-past-the-callback", "--no-corpus",
                          "--seed", "1", "--cases", "8", "--out", "out"});
  EXPECT_THAT(ran.err, testing::ContainsRegex("No space left on device.*resuming"));
  EXPECT_THAT(ran.out, testing::ContainsRegex(
                           "FAIL seq-scan: read-budget.*status 1.*FAIL seq-scan: read-budget"));
}

TEST(Conditions, AFullDevShmDoesNotMatter) {
  if (!can_mount()) GTEST_SKIP() << "mounting needs root";
  Program streamcheck;
  EXPECT_TRUE(passed(run_after_mounting(
      streamcheck,
      // The test's own folders may be in there.
      "mount --no-canonicalize --bind . /mnt; cd /mnt; mkdir tmp; export TMPDIR=/mnt/tmp; "
      "mount -t tmpfs -o size=4k none /dev/shm; echo >/dev/shm/full",
      {"run", "seq-scan", "--seed", "1", "--cases", "16", "--property", "same-result"})));
}

TEST(Conditions, AVeryLongTmpdirIsRefused) {
  Program streamcheck;
  const fs::path folder =
      streamcheck.folder.write(std::string(120, 'x') + "/file", "").parent_path();
  streamcheck.environment = {"TMPDIR=" + folder.string()};
  EXPECT_TRUE(refused(streamcheck.run(short_run), "cannot hold the server's socket"));
}

TEST(Conditions, TheUsersSettingsDoNotReachTheServer) {
  Program streamcheck;
  const TemporaryFolder home;
  home.write(".psqlrc", "\\set ON_ERROR_STOP on\nSELECT 1/0;");
  // For the sanitize preset: glibc's newlocale() never frees its copy of LOCPATH.
  home.write("leaks", "leak:__argz_add_sep\n");
  ASSERT_EQ(streamcheck.run_other({"localedef", "-i", "de_DE", "-f", "UTF-8", home / "de_DE.UTF-8"})
                .status,
            0);
  streamcheck.environment = {"PGHOST=/nowhere",
                             "PGPORT=1",
                             "PGUSER=x",
                             "PGDATA=/nowhere",
                             "PGSERVICE=x",
                             "PGSSLMODE=require",
                             "PGOPTIONS=-c no_such=1",
                             "PGCLIENTENCODING=LATIN1",
                             "PSQLRC=" + (home / ".psqlrc").string(),
                             "LOCPATH=" + home.path().string(),
                             "LSAN_OPTIONS=suppressions=" + (home / "leaks").string(),
                             "LC_ALL=de_DE.UTF-8",
                             "LANGUAGE=de"};
  EXPECT_TRUE(passed(streamcheck.run(short_run)));
}

TEST(Conditions, WithoutIoUringTheRestIsRun) {
  with_denied({SYS_io_uring_setup, EPERM}, [] {
    EXPECT_TRUE(passed(Program().run(short_run + Words{"--pg", "18.6"}),
                       "io_uring is left out: the kernel"));
    EXPECT_TRUE(refused(Program().run({"run", "--pg", "18.6", "--io-method", "io_uring"}),
                        "not available"));
  });
}

TEST(Conditions, WithoutDirectIoTheRestIsRun) {
  with_denied({SYS_openat, EINVAL, 2, O_DIRECT},
              [] { EXPECT_TRUE(passed(Program().run(short_run), "direct I/O is left out")); });
}

TEST(Conditions, HooksThatCannotBePlacedAreRefused) {
  with_denied({SYS_mprotect, EACCES, 2, PROT_EXEC},
              [] { EXPECT_TRUE(refused(Program().run(short_run), "cannot place its hook")); });
}

TEST(Conditions, WithoutContribItsTargetsAreSkipped) {
  if (!can_mount()) GTEST_SKIP() << "mounting needs root";
  Program streamcheck;
  const fs::path share = tested_install().share_folder;
  streamcheck.environment = {"EXTENSIONS=" + (share / "extension").string()};
  const std::string hide =
      R"(mkdir -p few; cp "$EXTENSIONS"/plpgsql* few; mount --bind few "$EXTENSIONS")";
  EXPECT_TRUE(passed(
      run_after_mounting(streamcheck, hide, {"run", "--seed", "1", "--cases", "1", "--no-corpus"}),
      "lacks the extension bloom"));
  EXPECT_TRUE(refused(run_after_mounting(streamcheck, hide, {"run", "bloom-scan"}),
                      "untested: bloom-scan is skipped"));
}

TEST(Conditions, AnotherUserCannotReachTheServer) {
  if (geteuid() != 0) GTEST_SKIP() << "becoming another user needs root";
  Program streamcheck;
  streamcheck.folder.write_script("try", R"sh(set -e
stranger() { setpriv --reuid 54321 --regid 54321 --clear-groups "$@"; }
test "$(psql -XAtc 'SHOW listen_addresses')" = ''
stranger psql -Xc 'SELECT 1' 2>&1 | grep -F 'Permission denied'
stranger ls "/proc/$(head -n 1 "$PGHOST/postmaster.pid")/fd" 2>&1 | grep -F 'Permission denied')sh");
  EXPECT_TRUE(passed(streamcheck.run({"exec", "--io-method", "sync", "--", "./try"})));
}

TEST(Install, RunsFromAPathWithSpacesWithoutTheCheckout) {
  Program streamcheck;
  const fs::path prefix = streamcheck.folder / "my prefix";
  ASSERT_EQ(
      streamcheck.run_other({"cmake", "--install", build_path(""), "--prefix", prefix}).status, 0);
  for (const auto& entry : fs::recursive_directory_iterator(prefix))
    ASSERT_FALSE(entry.is_symlink()) << entry;
  EXPECT_THAT(read_file(prefix / "share/man/man1/streamcheck.1"), HasSubstr("EXIT STATUS"));
  streamcheck.executable = prefix / "bin/streamcheck";
  EXPECT_TRUE(passed(streamcheck.run({"run", "seq-scan", "--pg", "18.6", "--seed", "1", "--cases",
                                      "2", "--verbose"}),
                     "my prefix/share/streamcheck/corpus/"));
}

}  // namespace
}  // namespace streamcheck
