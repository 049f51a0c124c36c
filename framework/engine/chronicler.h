#pragma once

#include "framework/engine/campaign_folder.h"
#include "framework/engine/search.h"

namespace streamcheck {

// Saves the logbook as the search goes on. Workers call it too, so that a finding is on disk at
// once.
class Chronicler {
 public:
  Chronicler(const CampaignFolder& folder, Logbook logbook, Testbed& testbed, Search& search)
      : folder_(folder), logbook_(std::move(logbook)), testbed_(testbed), search_(search) {}

  void save() {
    const std::lock_guard lock(mutex_);
    // In this order, a case that the positions have passed is in the summary.
    logbook_.positions = search_.positions();
    testbed_.ledger().update(note_progress);
    logbook_.summary = testbed_.ledger().snapshot();
    folder_.save(logbook_);
  }

  void close(const Summary& summary) {
    testbed_.ledger().update([&](Summary& kept) { kept = summary; });
    if (!summary.interrupted) logbook_.finished_seconds = summary.seconds;
    save();
  }

 private:
  const CampaignFolder& folder_;
  Logbook logbook_;
  Testbed& testbed_;
  Search& search_;
  std::mutex mutex_;
};

}  // namespace streamcheck
