// Lets the install's own psql run a suite's scripts, on a cluster of the build under test.
#pragma once

#include "framework/engine/execute/code_watch.h"
#include "framework/server/throwaway_cluster.h"
#include "framework/system/stopwatch.h"
#include "framework/workloads/recording.h"

namespace streamcheck {

class TestRecorder {
 public:
  TestRecorder(const Server& server, Recording& recording);
  TestRecorder(const TestRecorder&) = delete;
  TestRecorder& operator=(const TestRecorder&) = delete;
  ~TestRecorder();

  // A statement that crashes the server, or outlasts `time` or its own limit, ends the script.
  void record(const TestScript& script, const TimeBudget& time);

 private:
  struct KnownRelation {
    std::string name;
    bool is_a_table = false;
    std::uint32_t table = 0;
  };

  void copy_inputs();
  void run_psql(const std::vector<std::string>& arguments, const TimeBudget& time);
  void begin_statement();
  void take_object_uses();
  void end_statement(SeenStatement seen);
  void name_relations(RecordedStatement& statement);
  int line_of(const std::string& sql);

  const Server& server_;
  const TestSuite& suite_;
  Recording& recording_;
  std::string database_;
  std::filesystem::path folder_;  // psql's, so that nothing is written into the source tree
  ThrowawayCluster cluster_;
  std::optional<ProtocolRelay> relay_;

  const TestScript* script_ = nullptr;
  std::string script_text_;
  std::size_t script_offset_ = 0;
  int script_line_ = 1;

  std::optional<Stopwatch> in_statement_;
  std::optional<CodeWatch> watch_;
  std::vector<ObjectUse> uses_;
  std::map<std::uint32_t, KnownRelation> relations_;
};

}  // namespace streamcheck
