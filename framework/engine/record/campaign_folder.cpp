#include "framework/engine/record/campaign_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include "framework/engine/conclude/bugs.h"
#include "framework/model/stable_hash.h"
#include "framework/system/files.h"

namespace streamcheck {

namespace fs = std::filesystem;

std::vector<Logbook> CampaignFolder::logbooks() const {
  std::set<fs::path> files;
  std::error_code no_folder_yet;
  for (const auto& entry : fs::directory_iterator(path_, no_folder_yet)) {
    if (entry.path().filename().string().starts_with("campaign-") &&
        entry.path().extension() == ".json")
      files.insert(entry.path());
  }
  std::vector<Logbook> logbooks;
  for (const fs::path& file : files)
    logbooks.push_back(parse_logbook(read_file(file), file, target_of_));
  return logbooks;
}

Descriptor CampaignFolder::claim(const Logbook& logbook) const {
  fs::create_directories(path_);
  // One byte for each logbook, in a file that all share.
  const fs::path file = path_ / ".lock";
  Descriptor held(or_throw(open(file.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, DEFFILEMODE),
                           "write to " + path_.string()));
  const flock range{.l_type = F_WRLCK,
                    .l_whence = SEEK_SET,
                    .l_start = static_cast<off_t>(stable_hash(logbook.file_name()) >> 34U),
                    .l_len = 1};
  if (fcntl(held.get(), F_OFD_SETLK, &range) != 0) {
    if (errno != EAGAIN && errno != EACCES) or_throw(-1, "lock " + file.string());
    throw CannotTest(fmt::format("this campaign is already running in {}", path_.string()),
                     "Wait for it, or give another --shard or --out.");
  }
  remove_partial_files(path_ / logbook.file_name());
  return held;
}

void CampaignFolder::save(const Logbook& logbook) const {
  write_file_atomically(path_ / logbook.file_name(), format_logbook(logbook, target_of_));
}

void CampaignFolder::restore_cases(const Logbook& logbook) const {
  for (const Finding& finding : logbook.summary.findings) {
    const fs::path file = path_ / finding.file.filename();
    remove_partial_files(file);
    const Target& target = target_of_(finding.smallest);
    write_file_atomically(file,
                          format_case(saved_case_of(logbook.summary, finding, target), target));
  }
}

}  // namespace streamcheck
