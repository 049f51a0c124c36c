// A finding as statements for a server without streamcheck, and what is due of the last one.
#pragma once

#include "framework/export/injection.h"
#include "framework/model/cases/target.h"
#include "framework/model/verdicts/finding.h"

namespace streamcheck {

struct StockServer {
  BuildName build;
  Settings start_settings;
  Settings settings_before_set_up;  // which the set-up may change
  Settings settings_before_steps;
  bool can_aim_injections = false;
  std::optional<std::filesystem::path> source_tree;
};

struct StockStatement {
  std::string sql;
  Session session = Session::under_test;
  bool may_fail = false;
  std::string
      signalled_by;  // a function that gets its backend's pid while it waits for a held read
};
using StockStatements = std::vector<StockStatement>;

struct Due {
  enum Kind {
    rows,
    rows_in_any_order,
    first_rows,
    no_error,
    read_error,
    signal_error,
    no_crash,
    no_warning,
    at_least,
    at_most
  };

  Kind kind = no_error;
  std::string words;
  Rows wanted_rows;
  Number bound = 0;
  std::size_t right_rows = 0;  // that come before the first wrong one
};

struct StockCase {
  std::string title;
  Settings start_settings;
  std::vector<std::string> extensions;
  std::optional<Injection> injection;
  StockStatements setup;
  StockStatements steps;
  Due due;                        // of the last step
  std::set<std::string> modules;  // the folders in PostgreSQL's tree of all extensions that it uses
  bool needs_an_outside_extension = false;
};

// Throws CannotTest, with the part that cannot be exported.
StockCase stock_case_of(const Execution& execution, const Target& target, const Failure& failure,
                        const StockServer& server);

inline constexpr const char* words_in_place_of_a_test =
    "Send its description, which summary.txt has and --tap prints in place of a test, and attach "
    "its file.";

[[noreturn]] void refuse_export(const std::string& need);

}  // namespace streamcheck
