#include "framework/patch/source_lines.h"

#include <algorithm>
#include <array>

#include "framework/patch/diff.h"

namespace streamcheck {
namespace {

bool begins_a_check(const std::string& bare) {
  constexpr std::array starts{"Assert",    "elog(",           "ereport(",
                              "VALGRIND_", "INJECTION_POINT", "TRACE_POSTGRESQL_"};
  return std::ranges::any_of(starts, [&](const char* start) { return bare.starts_with(start); });
}

bool begins_checking_code(const std::string& bare) {
  constexpr std::array macros{"USE_ASSERT_CHECKING", "USE_VALGRIND", "CLOBBER_FREED_MEMORY"};
  // Without its spaces, `#if defined` begins so too.
  return bare.starts_with("#ifdef") && std::ranges::any_of(macros, [&](const char* macro) {
           return bare.find(macro) != std::string::npos;
         });
}

}  // namespace

std::set<int> lines_set_aside(const std::vector<std::string>& lines) {
  std::set<int> aside;
  bool is_in_a_check = false;
  int conditionals = 0;  // open ones, from the outermost that is only for checking
  int number = 0;
  for (const std::string& line : lines) {
    ++number;
    const std::string bare = without_spaces(line);
    if (conditionals > 0 ? bare.starts_with("#if") : begins_checking_code(bare)) ++conditionals;
    if (conditionals > 0 && bare.starts_with("#endif")) --conditionals;
    if (conditionals == 1 && bare.starts_with("#else")) conditionals = 0;
    is_in_a_check |= begins_a_check(bare);
    if (is_in_a_check || conditionals > 0 || line == "{" || line == "}") aside.insert(number);
    if (bare.ends_with(");") || bare.find(");/") != std::string::npos) is_in_a_check = false;
  }
  return aside;
}

}  // namespace streamcheck
