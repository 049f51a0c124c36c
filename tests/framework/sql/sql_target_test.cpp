#include "framework/sql/sql_target.h"

#include <gmock/gmock.h>

#include "framework/schema/schema.h"
#include "framework/sql/typed_markers.h"
#include "framework/system/files.h"
#include "tests/support/locations.h"
#include "tests/support/mangle.h"
#include "tests/support/refusal.h"

namespace streamcheck::sql {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Rows steps_of(const std::string& text) {
  const Target target = target_from_sql(with_plain_markers(text, "my.sql"), "my.sql");
  Rows steps;
  for (const Statement& step : target.script(example_of(target, 1)).steps)
    steps.push_back(step.sql);
  return steps;
}

std::string with_operation(const std::string& sql) {
  return "-- streamcheck: relations t\n-- streamcheck: operation\n" + sql;
}

std::string refusal(const std::string& text) {
  return refusal_of([&] { steps_of(text); });
}

TEST(SqlTarget, IsSplitWherePsqlWouldSplitIt) {
  for (const char* sql :
       {"SELECT ';''', E'\\';', \";\"", "DO $a$ ; $$ ; $a$", "SELECT /* ; /* ; */ ; */ 1",
        "SELECT -- ;\n1", "CREATE RULE r AS ON INSERT TO t DO (SELECT 1; SELECT 2)",
        "CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; END",
        "SELECT '\n-- streamcheck: expect\n'"}) {
    EXPECT_THAT(steps_of(with_operation(sql + std::string(";; SELECT 2 -- done"))),
                ElementsAre(sql, "SELECT 2"));
  }
}

TEST(SqlTarget, HasItsParametersFilledInAsPsqlWould) {
  EXPECT_THAT(steps_of(with_operation(
                  "-- streamcheck: parameter n -9..-3\n-- streamcheck: parameter w it's, b\n"
                  "SELECT 1-:n, :'w', :\"w\", ':n', x::n, a[1:m]")),
              ElementsAre("SELECT 1- -3, 'it''s', \"it's\", ':n', x::n, a[1:m]"));
}

TEST(SqlTarget, IsTheSameAsWindowsSavesIt) {
  const std::string text = with_operation("SELECT 'déjà\nvu';\nSELECT 2;\n");
  EXPECT_EQ(steps_of(as_saved_on_windows(text)), steps_of(text));
}

TEST(SqlTarget, HasANameThatIsSafeInAPath) {
  EXPECT_EQ(target_from_sql(with_operation("SELECT"), "../..a b;é.SQL").name, "--a-b-é.sql");
}

TEST(SqlTarget, NamesTheLineOfAMistake) {
  EXPECT_THAT(refusal(with_operation("SELECT;\n-- streamcheck: obsreve")),
              HasSubstr("my.sql:4: unknown marker `obsreve`"));
  EXPECT_THAT(refusal(with_operation("\nSELECT 'cut")),
              HasSubstr("my.sql:4: this quote or comment is never closed"));
  EXPECT_THAT(refusal(with_operation("SELECT 'd\xE9j\xE0'")),
              HasSubstr("my.sql:3: this is not UTF-8"));
  EXPECT_THAT(refusal(with_operation("\\timing")), HasSubstr("my.sql:3: psql's backslash"));
  EXPECT_THAT(refusal(with_operation("-- streamcheck: parameter n 9..1")),
              HasSubstr("my.sql:3: `9..1` is not a range"));
  EXPECT_THAT(refusal(with_operation("SELECT;\n-- streamcheck: expect\n")),
              HasSubstr("my.sql:4: no statement follows"));
  EXPECT_THAT(refusal(with_operation("SELECT;\n-- streamcheck: actor\nSELECT")),
              HasSubstr("my.sql:4: an actor needs a name"));
  EXPECT_THAT(refusal(with_operation("SELECT;\n-- streamcheck: actor reader\nSELECT")),
              HasSubstr("my.sql:4: there is already an actor `reader`"));
  EXPECT_THAT(refusal("\nSELECT 1;"), HasSubstr("my.sql:2: this statement is in no part"));
  EXPECT_THAT(refusal("-- streamcheck: setup\rSELECT;\r"), HasSubstr("carriage return alone"));
  EXPECT_THAT(refusal(""), HasSubstr("without an operation"));
}

TEST(SqlTarget, HoweverMangledIsReadOrRefused) {
  const std::string text = read_file(source_path("examples/delete-and-count.sql"));
  int refused = 0;
  for (unsigned seed = 0; seed < 3000; ++seed)
    refused += refusal(mangled(text, seed)).starts_with("my.sql:") ? 1 : 0;
  EXPECT_GT(refused, 300);
  EXPECT_LT(refused, 3000);
}

}  // namespace
}  // namespace streamcheck::sql
