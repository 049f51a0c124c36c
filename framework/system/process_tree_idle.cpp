#include "framework/system/process_tree_idle.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <array>
#include <charconv>
#include <vector>

namespace streamcheck {
namespace {

using ProcText = std::array<char, 2048>;

std::string_view read_afresh(const Descriptor& file, ProcText& text) {
  const ssize_t length = pread(file.get(), text.data(), text.size(), 0);
  return {text.data(), static_cast<std::size_t>(std::max<ssize_t>(length, 0))};
}

std::int64_t cpu_ns_of(const std::vector<pid_t>& processes) {
  std::int64_t total = 0;
  for (const pid_t pid : processes) {
    clockid_t clock{};
    timespec used{};
    if (clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &used) == 0)
      total += used.tv_sec * 1'000'000'000 + used.tv_nsec;
  }
  return total;
}

std::vector<pid_t> pids_in(std::string_view text) {
  std::vector<pid_t> pids;
  for (const char* at = text.begin(); at < text.end(); ++at)
    at = std::from_chars(at, text.end(), pids.emplace_back()).ptr;
  return pids;
}

}  // namespace

ProcessTreeIdle::ProcessTreeIdle(pid_t parent)
    : parent_(parent),
      children_(
          open(fmt::format("/proc/{0}/task/{0}/children", parent).c_str(), O_RDONLY | O_CLOEXEC)) {
  if (children_.get() >= 0) return;
  throw CannotTest("/proc does not list the server's processes",
                   "Use a kernel with CONFIG_PROC_CHILDREN, as the distributions' are.");
}

// The states are read one after another. A process that wakes another in between has run, and its
// CPU time shows that.
bool ProcessTreeIdle::is_idle() {
  ProcText text;
  const std::string children(read_afresh(children_, text));
  std::vector<pid_t> tree = pids_in(children);
  tree.push_back(parent_);
  const std::int64_t cpu_ns = cpu_ns_of(tree);
  for (const pid_t pid : tree) {
    Descriptor& file = status_files_[pid];
    if (file.get() < 0)
      file = Descriptor(open(fmt::format("/proc/{}/stat", pid).c_str(), O_RDONLY | O_CLOEXEC));
    const std::string_view status = read_afresh(file, text);
    const std::size_t name_end = status.rfind(") ");
    if (name_end == std::string_view::npos) status_files_.erase(pid);
    if (name_end == std::string_view::npos || status.substr(name_end + 2, 1) != "S") return false;
  }
  return cpu_ns_of(tree) == cpu_ns && read_afresh(children_, text) == children;
}

}  // namespace streamcheck
