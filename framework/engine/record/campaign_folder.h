#pragma once

#include "framework/engine/record/campaign.h"
#include "framework/system/descriptor.h"

namespace streamcheck {

// The logbooks in a folder, and the case files of their findings.
class CampaignFolder {
 public:
  CampaignFolder(std::filesystem::path path, TargetLookup target_of)
      : path_(std::move(path)), target_of_(std::move(target_of)) {}

  [[nodiscard]] std::vector<Logbook> logbooks() const;
  // Refuses while another process has claimed the same logbook. Removes the half-written files
  // that a killed one has left.
  [[nodiscard]] Descriptor claim(const Logbook& logbook) const;
  void save(const Logbook& logbook) const;
  // Writes the case file of each finding.
  void restore_cases(const Logbook& logbook) const;

 private:
  std::filesystem::path path_;
  TargetLookup target_of_;
};

}  // namespace streamcheck
