#include "framework/sql/lexer.h"

#include <gtest/gtest.h>

#include "tests/support/generated.h"

namespace streamcheck {
namespace {

TEST(Lexer, LosesNoByte) {
  for_all(2000, [] {
    const std::string text =
        any_text_of({"'", "\"", "E'", "\\", "$", "$a$", "--", "/*", "*/", ":", ":'", "\n", "\r",
                     " ", ";", "a", "é", "\xff", std::string(1, '\0')});
    std::string rebuilt;
    for (const sql::Token& token : sql::tokens_of(text)) {
      require(!token.text.empty(), "an empty token in " + text);
      require(token.line == 1 + std::ranges::count(rebuilt, '\n'), "a wrong line in " + text);
      rebuilt += token.text;
    }
    require(rebuilt == text, text);
  });
}

TEST(Lexer, KeepsTheDataOfACopyWithItsStatement) {
  const std::string text = "COPY t FROM STDIN;\nit's; -- data\n\\.\nSELECT 1;";
  const std::vector<sql::Tokens> statements = sql::statements_in(sql::tokens_of(text));
  ASSERT_EQ(statements.size(), 2);
  EXPECT_EQ(sql::split_off_copy_data(sql::text_of(statements[0])).copy_data, "it's; -- data\n");
}

}  // namespace
}  // namespace streamcheck
