// One recorded statement with all that it needs, and the SQL target that is written from that.
#pragma once

#include "framework/workloads/recording.h"

namespace streamcheck {

using SqlTexts = std::vector<std::string>;

struct Workload {
  std::string origin;  // FILE:LINE
  Settings server_settings;
  std::vector<std::string> relations;
  std::vector<std::string> tables;

  SqlTexts setup;
  SqlTexts session;  // the settings that the test has at the operation
  SqlTexts operation;
  bool needs_a_transaction = false;
  SqlTexts next_queries;  // of the test

  bool is_read_only = false;
  bool is_not_in_baseline = false;
  bool keeps_dead_rows = false;
  Number most_added_rows = 0;
};

// Its set-up has the earlier statements that changed an object which it uses, those that changed
// one which they use, and so on.
Workload workload_of(const Recording& recording, std::size_t index);

std::string target_text_of(const Workload& workload);

}  // namespace streamcheck
