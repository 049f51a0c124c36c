#include "framework/patch/source_lines.h"

#include <algorithm>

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

bool cannot_have_code(const std::string& line) {
  const std::string bare = without_spaces(line);
  const std::size_t comment_end = bare.find("*/");
  return bare.empty() || bare == "*/" || bare.starts_with("//") ||
         (bare.starts_with("/*") &&
          (comment_end == std::string::npos || comment_end + 2 == bare.size()));
}

bool is_for_the_loader(const std::string& line) {
  return line.starts_with("PG_MODULE_MAGIC") || line.starts_with("PG_FUNCTION_INFO_V1");
}

std::set<int> lines_set_aside(const std::vector<PatchLine>& lines) {
  std::set<int> aside;
  bool is_in_a_check = false;
  int conditionals = 0;  // open ones, from the outermost that is only for checking
  int expected_number = 0;
  for (const PatchLine& line : lines) {
    if (line.number != std::exchange(expected_number, line.number + 1)) {
      is_in_a_check = false;
      conditionals = 0;
    }
    const std::string bare = without_spaces(line.text);
    if (conditionals > 0 ? bare.starts_with("#if") : begins_checking_code(bare)) ++conditionals;
    if (conditionals > 0 && bare.starts_with("#endif")) --conditionals;
    if (conditionals == 1 && bare.starts_with("#else")) conditionals = 0;
    is_in_a_check |= begins_a_check(bare);
    if (is_in_a_check || conditionals > 0 || line.text == "{" || line.text == "}")
      aside.insert(line.number);
    if (bare.ends_with(");") || bare.find(");/") != std::string::npos) is_in_a_check = false;
  }
  return aside;
}

}  // namespace streamcheck
