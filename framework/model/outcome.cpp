#include "framework/model/outcome.h"

#include <algorithm>
#include <cctype>

namespace streamcheck {

std::vector<const Run*> runs_of(const Outcome& outcome) {
  std::vector<const Run*> runs{&outcome.clean};
  if (outcome.faulted) runs.push_back(&*outcome.faulted);
  if (outcome.retry) runs.push_back(&*outcome.retry);
  return runs;
}

bool is_out_of_buffers(const SqlError& error) {
  return error.message.ends_with("no unpinned buffers available") ||
         error.message.ends_with("no empty local buffer available");
}

bool is_leak_warning(const std::string& warning) {
  constexpr std::array signs{"resource was not closed",
                             "buffer refcount leak",
                             "local buffer refcount leak",
                             "leaked AIO",
                             "AIO handle was not",
                             "open AIO batch",
                             "leaking AIO",
                             "detected write past chunk end",
                             "problem in alloc set"};
  return std::ranges::any_of(signs, [&](const char* sign) { return warning.starts_with(sign); });
}

bool is_void(const Run& run) {
  const auto starved = [](const Result& result) {
    return result.error && is_out_of_buffers(*result.error);
  };
  return run.loss || run.event_starved || (run.error && is_out_of_buffers(*run.error)) ||
         std::ranges::any_of(run.observations, starved);
}

bool is_visit(const TraceRecord& record) {
  return record.mark == Mark::hand_over || record.mark == Mark::visit;
}

std::set<Number> visited_blocks(const Run& run, std::optional<std::size_t> step) {
  std::set<Number> blocks;
  for (const TraceRecord& record : run.trace) {
    if (is_visit(record) && record.relation == 0 &&
        record.statement == step.value_or(record.statement))
      blocks.insert(record.block);
  }
  return blocks;
}

bool has_mark(const Run& run, Mark mark) {
  return std::ranges::count(run.trace, mark, &TraceRecord::mark) > 0;
}

bool corrupted_a_map(const Run& run) {
  return std::ranges::any_of(run.reads, [](const faults::Read& read) {
    return read.fork != faults::Fork::main &&
           (read.fired_kinds & bit_of(faults::Kind::corrupt)) != 0;
  });
}

std::uint8_t fired_kinds(const Run& run) {
  std::uint8_t kinds = 0;
  for (const faults::Read& read : run.reads) kinds |= read.fired_kinds;
  return kinds;
}

std::string stable_title(const std::string& message) {
  constexpr std::size_t max_length = 72;
  std::string title;
  bool quoted = false;
  for (const unsigned char character : message.substr(0, message.find('\n'))) {
    if (character == '"') quoted = !quoted;
    if (!quoted && std::isalpha(character) != 0) {
      title += static_cast<char>(std::tolower(character));
    } else if (!title.empty() && title.back() != '-') {
      title += '-';
    }
  }
  title.resize(std::min(title.size(), max_length));
  if (title.ends_with('-')) title.pop_back();
  return title;
}

}  // namespace streamcheck
