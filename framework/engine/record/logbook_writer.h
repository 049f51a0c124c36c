#pragma once

#include "framework/engine/record/campaign_folder.h"
#include "framework/engine/record/recorder.h"

namespace streamcheck {

// Saves a campaign's logbook as it goes on. Workers call it too, so that a finding is on disk at
// once.
class LogbookWriter {
 public:
  LogbookWriter(const CampaignFolder& folder, Logbook logbook, Recorder& recorder,
                std::function<SearchPositions()> positions)
      : folder_(folder),
        logbook_(std::move(logbook)),
        recorder_(recorder),
        positions_(std::move(positions)) {}

  void save() {
    const std::lock_guard lock(mutex_);
    // In this order, a case that the positions have passed is in the summary.
    logbook_.positions = positions_();
    recorder_.update(note_progress);
    logbook_.summary = recorder_.snapshot();
    folder_.save(logbook_);
  }

  void close() {
    const Summary summary = recorder_.snapshot();
    const auto is_broken = [](const TargetTally& target) { return !target.broken.cause.empty(); };
    const bool was_stopped =
        summary.interrupted ||
        std::ssize(summary.problems) > std::ranges::count_if(summary.targets, is_broken);
    if (!was_stopped) logbook_.finished_seconds = summary.seconds;
    save();
  }

 private:
  const CampaignFolder& folder_;
  Logbook logbook_;
  Recorder& recorder_;
  std::function<SearchPositions()> positions_;
  std::mutex mutex_;
};

}  // namespace streamcheck
