#include "framework/c_source/outline.h"

#include <gmock/gmock.h>

#include "framework/patch/diff.h"
#include "tests/support/mangle.h"

namespace streamcheck::c_source {
namespace {

// A letter for each piece, with the names that it declares.
std::string outline_of(const std::string& source) {
  const Outline outline(lines_of(source));
  std::string text;
  for (const Piece& piece : outline.pieces()) {
    text += "Fsjlv.tmc-dM"[static_cast<int>(piece.kind)];
    for (const std::string& name : piece.names) text += "(" + name + ")";
  }
  return text;
}

const std::string function_source = R"(static int
f(int a, /* { */ int b)
{
  int *c, d;
  Foo e = {1, "}"};
  if (a &&
      b)
    return 1;
  else
    foreach(cell, list) { g('{'); }
#ifdef X
again:
#endif
  for (;;) break;
}
)";

TEST(Outline, CutsAFunctionIntoStatements) {
  EXPECT_EQ(outline_of(function_source), "F(f).v(c)(d)slj.l.s.c.clj.");
}

TEST(Outline, NamesWhatIsDeclared) {
  EXPECT_EQ(outline_of("#define A(x) \\\n  (x)\nextern void f(int x);\nstatic int b = A(1), c[2];\n"
                       "typedef void (*Hook)(int);\nPG_MODULE_MAGIC;\nint t[] = {{1}, {2}};"),
            "m(A)d(f)d(b)(c)d(Hook)-t");
  EXPECT_EQ(outline_of("typedef struct S { int a; union { int b; } u; } S;\nenum { X = 1, Y };"),
            "..M(a)..M(b).M(u)....d(X)d(Y)..");
}

TEST(Outline, RecoversFromBracesThatAnIfdefUnbalances) {
  EXPECT_THAT(outline_of("void f()\n{\n#if A\n if (a) {\n#else\n if (b) {\n#endif\n }\n}\nint c;"),
              testing::EndsWith("d(c)"));
}

TEST(Outline, TakesAnyText) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    const Outline outline(lines_of(mangled(function_source, seed)));
    for (int index = 0; index < std::ssize(outline.pieces()); ++index) {
      ASSERT_FALSE(outline.pieces()[index].tokens.empty());
      ASSERT_TRUE(!outline.runs_on_into_next(index) || outline.pieces()[index].function >= 0);
    }
  }
}

}  // namespace
}  // namespace streamcheck::c_source
