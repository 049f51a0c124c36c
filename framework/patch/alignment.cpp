// Each hunk is placed by the longest stretch that it shares with the source. What is left of it on
// either side is then looked for in the same way, but only nearby.
#include "framework/patch/alignment.h"

#include <algorithm>
#include <unordered_map>

#include "framework/patch/diff.h"

namespace streamcheck {
namespace {

constexpr int nearby_lines = 40;

// Indexes, without the last.
struct Stretch {
  int begin;
  int end;
};

class Aligner {
 public:
  Aligner(const std::vector<PatchLine>& lines, const std::vector<std::string>& source)
      : lines_(lines) {
    std::unordered_map<std::string, int> ids;
    const auto id_of = [&](const std::string& text) {
      return ids.emplace(without_spaces(text), ids.size()).first->second;
    };
    for (const PatchLine& line : lines) wanted_.push_back(id_of(line.text));
    for (const std::string& line : source) source_.push_back(id_of(line));
    places_.resize(ids.size());
    for (int index = 0; index < std::ssize(source_); ++index)
      places_[source_[index]].push_back(index);
  }

  std::map<int, int> align() {
    for (int begin = 0, end = 1; begin < std::ssize(lines_); begin = end++) {
      while (end < std::ssize(lines_) && lines_[end].number == lines_[end - 1].number + 1) ++end;
      place({begin, end}, {0, static_cast<int>(source_.size())});
    }
    return std::move(found_);
  }

 private:
  struct Match {
    int wanted = 0;
    int source = 0;
    int length = 0;
    int distance = 0;  // from where the hunks before it suggest
  };

  [[nodiscard]] Match match_around(int wanted, int source, Stretch hunk, Stretch within) const {
    while (wanted > hunk.begin && source > within.begin &&
           wanted_[wanted - 1] == source_[source - 1]) {
      --wanted;
      --source;
    }
    int length = 0;
    while (wanted + length < hunk.end && source + length < within.end &&
           wanted_[wanted + length] == source_[source + length])
      ++length;
    return {wanted, source, length, std::abs(source + 1 - lines_[wanted].number - shift_)};
  }

  [[nodiscard]] Match longest_match(Stretch hunk, Stretch within) const {
    Match best;
    for (int wanted = hunk.begin; wanted < hunk.end && best.length < hunk.end - hunk.begin;
         ++wanted) {
      if (!has_words(lines_[wanted].text)) continue;
      for (const int source : places_[wanted_[wanted]]) {
        const bool is_in_best = best.length > 0 && source - wanted == best.source - best.wanted &&
                                wanted < best.wanted + best.length;
        if (source < within.begin || source >= within.end || is_in_best) continue;
        const Match match = match_around(wanted, source, hunk, within);
        if (std::pair(match.length, -match.distance) > std::pair(best.length, -best.distance))
          best = match;
      }
    }
    return best;
  }

  void place(Stretch hunk, Stretch within) {
    const Match match = longest_match(hunk, within);
    if (match.length == 0) return;
    shift_ = match.source + 1 - lines_[match.wanted].number;
    for (int step = 0; step < match.length; ++step)
      found_[match.wanted + step] = match.source + step + 1;
    const Stretch before{hunk.begin, match.wanted};
    const Stretch after{match.wanted + match.length, hunk.end};
    const auto reach = [](Stretch rest) { return 2 * (rest.end - rest.begin) + nearby_lines; };
    const int source_end = match.source + match.length;
    place(before, {std::max(within.begin, match.source - reach(before)), match.source});
    place(after, {source_end, std::min(within.end, source_end + reach(after))});
  }

  const std::vector<PatchLine>& lines_;
  std::vector<int> wanted_;  // equal lines have one id
  std::vector<int> source_;
  std::vector<std::vector<int>> places_;  // in the source, by id
  std::map<int, int> found_;
  int shift_ = 0;
};

}  // namespace

bool has_words(const std::string& line) {
  return std::ranges::any_of(line, [](unsigned char byte) { return std::isalnum(byte) != 0; });
}

std::map<int, int> aligned(const std::vector<PatchLine>& lines,
                           const std::vector<std::string>& source) {
  return Aligner(lines, source).align();
}

}  // namespace streamcheck
