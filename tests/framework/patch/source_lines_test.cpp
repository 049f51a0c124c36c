#include "framework/patch/source_lines.h"

#include <gmock/gmock.h>

#include "framework/patch/diff.h"

namespace streamcheck {
namespace {

std::set<int> set_aside_in(const std::string& source) {
  return lines_set_aside(lines_of(source));
}

TEST(SourceLines, OfAChecksWholeStatementAreSetAsideAndNoOthers) {
  EXPECT_EQ(
      set_aside_in("Assert(a ||\n b); /* why */\nif (c)\n ereport(ERROR,\n errmsg(\"x\"));\nf();"),
      (std::set{1, 2, 4, 5}));
}

TEST(SourceLines, ThatAreCompiledOnlyForCheckingAreSetAside) {
  EXPECT_EQ(set_aside_in("#if defined(USE_VALGRIND)\n#ifdef X\n#else\n#endif\nf();\n#else\ng();\n"
                         "#endif\n#ifndef USE_ASSERT_CHECKING\nh();\n#endif"),
            (std::set{1, 2, 3, 4, 5}));
}

}  // namespace
}  // namespace streamcheck
