#include "framework/system/process_activity.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <vector>

namespace streamcheck {

ProcessActivity activity_of_family(pid_t parent) {
  // The fields of /proc/PID/stat, counted from the one after the name.
  constexpr std::size_t state = 0;
  constexpr std::size_t parent_id = 1;
  constexpr std::size_t first_time = 11;
  constexpr std::size_t last_time = 14;

  const std::string family = std::to_string(parent);
  ProcessActivity activity;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    std::string line;
    std::getline(std::ifstream(entry.path() / "stat"), line);
    std::istringstream after_name(line.substr(line.rfind(')') + 1));
    const std::vector<std::string> fields{std::istream_iterator<std::string>(after_name), {}};
    if (fields.size() <= last_time ||
        (fields[parent_id] != family && entry.path().filename() != family))
      continue;
    activity.all_asleep &= fields[state] == "S" || fields[state] == "Z";
    for (std::size_t field = first_time; field <= last_time; ++field)
      activity.cpu += Seconds(std::stod(fields[field]) / static_cast<double>(sysconf(_SC_CLK_TCK)));
  }
  return activity;
}

}  // namespace streamcheck
