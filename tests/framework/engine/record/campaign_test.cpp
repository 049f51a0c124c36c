#include "framework/engine/record/campaign.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "framework/commands/catalog.h"
#include "framework/engine/record/campaign_folder.h"
#include "framework/report/json.h"
#include "framework/system/files.h"
#include "tests/support/generated.h"
#include "tests/support/locations.h"
#include "tests/support/mangle.h"
#include "tests/support/refusal.h"

namespace streamcheck {
namespace {

class StoredCampaign : public testing::Test {
 protected:
  Catalog catalog;
  std::filesystem::path folder = source_path("tests/samples/campaign-format-1");
  Logbook logbook = CampaignFolder(folder, catalog.lookup()).logbooks().at(0);
};

TEST_F(StoredCampaign, OfFormat1OpensWhole) {
  // The cases in it may be laid out anew, and nothing else may change.
  auto stored = nlohmann::json::parse(read_file(folder / logbook.file_name())).flatten();
  for (auto& value : stored) {
    if (!value.is_string() || !value.get<std::string>().starts_with("# Run this case")) continue;
    const SavedCase saved = parse_case(value, "stored", catalog.lookup());
    value = format_case(saved, catalog.target_of(saved.tested));
  }
  EXPECT_EQ(nlohmann::json::parse(format_logbook(logbook, catalog.lookup())).flatten(), stored);
  const Finding& finding = logbook.summary.findings.at(0);
  EXPECT_EQ(finding.replays_failed, 10);
  EXPECT_FALSE(finding.smallest.sql.empty());
  EXPECT_FALSE(finding.timeline.legacy.empty());
  EXPECT_TRUE(catalog.load_cases({finding.file}).at(0).tested == finding.smallest);
}

TEST_F(StoredCampaign, AddsUpItsLogbooksWithOneFindingPerSignature) {
  const Summary whole = combined({logbook, logbook});
  EXPECT_EQ(whole.cases(), 2 * logbook.summary.cases());
  ASSERT_EQ(whole.findings.size(), logbook.summary.findings.size());
  EXPECT_EQ(whole.findings[0].count, 2 * logbook.summary.findings[0].count);
}

TEST_F(StoredCampaign, KeepsTheFindingsOfACopyThatIsBehind) {
  Logbook ahead = logbook;
  ahead.summary.targets[0].cases += 1;
  ahead.summary.findings.clear();
  Logbook kept = logbook;
  EXPECT_TRUE(absorb(kept, ahead));
  EXPECT_EQ(kept.summary.cases(), ahead.summary.cases());
  EXPECT_EQ(kept.summary.findings.size(), logbook.summary.findings.size());
  EXPECT_FALSE(absorb(kept, ahead));
  EXPECT_FALSE(absorb(kept, logbook));
}

TEST_F(StoredCampaign, MergesAlikeInAnyOrder) {
  const auto merged_text = [&](const std::vector<Logbook>& copies) {
    std::string text;
    for (const Logbook& kept : merged(copies)) text += format_logbook(kept, catalog.lookup());
    return text + json_report(combined(merged(copies)));
  };
  for_all(40, [&] {
    // Copies of a few logbooks, each of which has run on by itself.
    std::vector<Logbook> copies(any_number(2, 5), logbook);
    for (std::size_t index = 0; index < copies.size(); ++index) {
      Summary& summary = copies[index].summary;
      summary.seed = any_number(1, 2);
      summary.seconds += static_cast<double>(index);
      summary.targets[0].cases += any_number(0, 2);
      summary.notes = {std::to_string(any_number(0, 2))};
      summary.findings[0].failure.signature += std::to_string(any_number(0, 2));
      summary.findings[0].count = any_number(1, 9);
    }
    std::vector<Logbook> shuffled = copies;
    for (Number last = std::ssize(shuffled) - 1; last > 0; --last)
      std::swap(shuffled[last], shuffled[any_number(0, last)]);
    require(merged_text(shuffled) == merged_text(copies), "the order matters");
  });
}

TEST_F(StoredCampaign, HasAHistoryOfBoundedLengthThatSpansIt) {
  Summary summary;
  for (summary.seconds = 0; summary.seconds < 5000; ++summary.seconds) note_progress(summary);
  const History& history = summary.histories.at(0);
  EXPECT_EQ(history.size(), 200);
  EXPECT_NEAR(history[100].seconds, 2500, 1000);
  EXPECT_EQ(history.back().seconds, 4999);
}

TEST_F(StoredCampaign, HoweverMangledIsReadOrRefused) {
  const std::string text = read_file(folder / logbook.file_name());
  int refused = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    refused += refusal_of([&] {
                 parse_logbook(mangled(text, seed), "book.json", catalog.lookup());
               }).starts_with("book.json")
                   ? 1
                   : 0;
  }
  EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace streamcheck
