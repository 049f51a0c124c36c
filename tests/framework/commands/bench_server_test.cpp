#include <nlohmann/json.hpp>

#include "tests/support/program.h"

namespace streamcheck {
namespace {

using nlohmann::json;

TEST(Bench, ShowsFewerReadsThroughAStream) {
  const Ran ran = Program().run(
      {"bench", "pgstatindex", "--io-method", "sync", "--size", "0.2", "--time", "0.1s", "--json"});
  ASSERT_EQ(ran.status, 0) << ran;
  for (const json summary = ran.json(); const json& row : summary["rows"]) {
    EXPECT_GT(row["legacy_ms"], 0);
    EXPECT_GT(row["streamified_ms"], 0);
    EXPECT_EQ(row["significant"], row["speedup_low"] > 1 || row["speedup_high"] < 1);
    if (row["cache"] == "cold") {
      EXPECT_LT(5 * row["streamified_reads"].get<int>(), row["legacy_reads"]);
    } else {
      EXPECT_EQ(row["legacy_reads"], 0);
    }
  }
}

}  // namespace
}  // namespace streamcheck
