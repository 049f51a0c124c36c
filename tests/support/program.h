// Runs the built program as a user would:
//
//   Program streamcheck;
//   const Ran ran = streamcheck.run({"run", "seq-scan", "--seed", "1", "--cases", "8", "--json"});
//   ASSERT_EQ(ran.status, 0) << ran;
//   EXPECT_EQ(ran.json()["cases"], 8);  // needs <nlohmann/json.hpp>
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "framework/model/concatenation.h"
#include "framework/system/process.h"
#include "tests/support/locations.h"
#include "tests/support/temporary_folder.h"

namespace streamcheck {

using Words = std::vector<std::string>;

struct Ran {
  int status = 0;  // 128 + the number for a signal
  std::string out;
  std::string err;

  [[nodiscard]] nlohmann::json json() const;
  // Null if the JSON summary has none with this signature.
  [[nodiscard]] nlohmann::json finding_with(const std::string& signature) const;
};

std::ostream& operator<<(std::ostream& stream, const Ran& ran);

// Exit status 2, and one message on standard error that holds `cause`, then a remedy.
testing::AssertionResult refused(const Ran& ran, const std::string& cause);

// Gives false if the condition has not come true within minutes.
bool eventually(const std::function<bool()>& condition);

// A command that is still running.
class Running {
 public:
  explicit Running(Command command);

  void signal(int number) const { process_.signal(number); }
  [[nodiscard]] bool has_ended() { return process_.wait_for({}).has_value(); }
  // What it has written so far.
  [[nodiscard]] std::string out() const;
  [[nodiscard]] std::string err() const;
  Ran wait();

 private:
  Descriptor out_;
  Descriptor err_;
  Process process_;
};

// A working directory and a TMPDIR of one test's own. In the end it fails the test if a file or a
// process is left in that TMPDIR.
class Program {
 public:
  Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  // Adds --pg for -DSTREAMCHECK_PG where the command takes it and `arguments` lack it.
  [[nodiscard]] Words command_line(Words arguments) const;
  Ran run(const Words& arguments) const { return start(arguments).wait(); }
  [[nodiscard]] Running start(const Words& arguments) const;
  // Runs the shell code, in which "$@" is the command line.
  [[nodiscard]] Running start_in_shell(const std::string& code, const Words& arguments) const;

  // Any other command, in the same surroundings.
  Ran run_other(const Words& command) const { return start_other(command).wait(); }
  [[nodiscard]] Running start_other(const Words& command) const;

  // Those that work in its TMPDIR: servers, and initdb.
  [[nodiscard]] std::vector<pid_t> server_processes() const;

  TemporaryFolder folder;  // the working directory
  TemporaryFolder tmpdir;
  Words environment;  // NAME=VALUE
  std::filesystem::path executable = build_path("bin/streamcheck");
};

}  // namespace streamcheck
