#include "framework/patch/diff.h"

#include <fmt/core.h>

#include <cstdio>
#include <sstream>

#include "framework/model/errors.h"

namespace streamcheck {
namespace {

using KnownLines = std::map<std::string, std::vector<PatchLine>>;

constexpr const char* no_file = "/dev/null";
constexpr const char* miscounted =
    "the hunk's lines do not add up, as after an edit or a line wrap";

// Git quotes an unusual name as C does.
std::string unquoted(const std::string& quoted) {
  std::string name;
  for (std::size_t at = 1; at < quoted.size() && quoted[at] != '"'; ++at) {
    unsigned byte = 0;
    int digits = 0;
    if (quoted[at] != '\\') {
      name += quoted[at];
    } else if (std::sscanf(&quoted[at + 1], "%3o%n", &byte, &digits) == 1) {
      name += static_cast<char>(byte);
      at += digits;
    } else if (++at < quoted.size()) {
      name += quoted[at] == 't' ? '\t' : quoted[at];
    }
  }
  return name;
}

std::string name_in(const std::string& text) {
  if (text.starts_with('"')) return unquoted(text);
  const std::string name = text.substr(0, text.find('\t'));
  return name.substr(0, name.find_last_not_of(' ') + 1);
}

// Git's prefixes are one letter. Those of `diff -ru old new` are whatever the two names differ in.
std::string without_prefix(const std::string& name, const std::string& other) {
  const auto tail = [](const std::string& path) { return path.substr(path.find('/') + 1); };
  const bool has_prefix = name.find('/') == 1 || (name != other && tail(name) == tail(other));
  return has_prefix && name != no_file ? tail(name) : name;
}

// "12,3" or "12". An empty range names the line before it.
struct LineRange {
  int first = 0;
  int count = 1;
};

bool read_range(std::istream& words, char sign, LineRange& range) {
  constexpr int most_lines = 100'000'000;
  char found = 0;
  words >> found >> range.first;
  if (words.peek() == ',') words.ignore() >> range.count;
  if (!words || found != sign || range.first < 0 || range.first > most_lines || range.count < 0)
    return false;
  if (range.count == 0) ++range.first;
  return true;
}

bool begins_a_mail(const std::string& line) {
  return line.starts_with("From ") && line.ends_with(" Mon Sep 17 00:00:00 2001");
}

// A commit message may quote a diff. The mail's own comes after its last diffstat or, under
// --no-stat, has the header that git gives it. Gives the mail's end for an empty commit.
std::size_t end_of_message(const std::vector<std::string>& lines, std::size_t first) {
  std::size_t after_stat = first;
  std::size_t end = first + 1;
  for (bool has_dashes = false; end < lines.size() && !begins_a_mail(lines[end]); ++end) {
    const std::string& line = lines[end];
    has_dashes |= line == "---";
    if (has_dashes && line.starts_with(' ') && line.find(" changed, ") != std::string::npos &&
        line.ends_with(')') && lines[end - 1].find(" | ") != std::string::npos)
      after_stat = end;
    if (line.starts_with("@@ -")) has_dashes = false;
  }
  for (std::size_t at = after_stat; at + 1 < end; ++at) {
    const bool is_quoted = after_stat == first && lines[at + 1].starts_with("--- ");
    if (lines[at].starts_with("diff --git ") && !is_quoted) return at;
  }
  return end;
}

class DiffReader {
 public:
  DiffReader(const std::string& text, std::string name, KnownLines& known)
      : lines_(lines_of(text)), name_(std::move(name)), known_(known) {}

  bool read() {
    bool has_a_file = false;
    bool has_a_commit = false;
    for (std::string renamed; at_ < lines_.size();) {
      const std::string& line = lines_[at_];
      has_a_commit |= begins_a_mail(line) || (at_ == 0 && line.starts_with("commit "));
      if (begins_a_mail(line)) {
        at_ = end_of_message(lines_, at_);
        continue;
      }
      has_a_file |= line.starts_with("diff --git ");
      if (line.starts_with("@@@ "))
        refuse("this is the combined diff of a merge", "Give `git diff BASE` of what was built.");
      if (line.starts_with("--- ") && has_at(1, "+++ ") && has_at(2, "@@ ")) {
        has_a_file = true;
        read_file_diff();
        continue;
      }
      if (line.starts_with("@@ -") && has_a_file)
        refuse("this hunk is out of place", write_it_anew);
      if (line.starts_with("rename from ")) renamed = name_in(line.substr(12));
      if (line.starts_with("rename to ") && known_.contains(renamed))
        known_[name_in(line.substr(10))] = std::move(known_.extract(renamed).mapped());
      ++at_;
    }
    return has_a_file || has_a_commit;
  }

 private:
  [[noreturn]] void refuse(const std::string& cause, const std::string& remedy) const {
    throw CannotTest(fmt::format("{}:{}: {}", name_, at_ + 1, cause), remedy);
  }

  [[nodiscard]] bool has_at(std::size_t ahead, const char* start) const {
    return at_ + ahead < lines_.size() && lines_[at_ + ahead].starts_with(start);
  }

  void read_file_diff() {
    const std::string old_name = name_in(lines_[at_++].substr(4));
    const std::string new_name = name_in(lines_[at_++].substr(4));
    const bool is_removed = new_name == no_file;
    const std::string path =
        is_removed ? without_prefix(old_name, new_name) : without_prefix(new_name, old_name);
    earlier_ = std::exchange(known_[path], {});
    next_earlier_ = 0;
    shift_ = 0;
    std::vector<PatchLine>& result = known_[path];
    while (has_at(0, "@@ ")) read_hunk(result);
    keep_earlier_before(std::numeric_limits<int>::max(), result);
    if (is_removed) known_.erase(path);
  }

  void keep_earlier_before(int number, std::vector<PatchLine>& result) {
    for (; next_earlier_ < earlier_.size() && earlier_[next_earlier_].number < number;
         ++next_earlier_) {
      result.push_back(earlier_[next_earlier_]);
      result.back().number += shift_;
    }
  }

  // Gives true if an earlier diff has added that line. What one has removed before it goes on to
  // stand before `new_number`.
  bool pass_old_line(int number, const std::string& text, int new_number,
                     std::vector<PatchLine>& result) {
    const auto is_next = [&] {
      return next_earlier_ < earlier_.size() && earlier_[next_earlier_].number == number;
    };
    for (; is_next() && earlier_[next_earlier_].is_removed; ++next_earlier_)
      result.emplace_back(earlier_[next_earlier_]).number = new_number;
    if (!is_next()) return false;
    if (without_spaces(earlier_[next_earlier_].text) != without_spaces(text)) {
      refuse("this does not fit the diffs before it",
             "Give a series once and in order, oldest first, or one `git diff BASE` of it all.");
    }
    return earlier_[next_earlier_++].is_changed;
  }

  void read_hunk(std::vector<PatchLine>& result) {
    std::istringstream header(lines_[at_].substr(2));
    LineRange before;
    LineRange after;
    if (!read_range(header, '-', before) || !read_range(header, '+', after))
      refuse("this is no hunk header", write_it_anew);
    keep_earlier_before(before.first, result);
    if (!result.empty() && result.back().number >= after.first + (result.back().is_removed ? 1 : 0))
      refuse("this hunk is out of place", write_it_anew);

    for (++at_; before.count > 0 || after.count > 0 || has_at(0, "\\"); ++at_) {
      if (at_ == lines_.size()) refuse("the diff ends in the middle of a hunk", write_it_anew);
      // An editor may have taken the space from an empty line of context.
      const std::string line = lines_[at_].empty() ? " " : lines_[at_];
      if (line[0] == '\\') continue;
      const bool is_old = line[0] == ' ' || line[0] == '-';
      const bool is_new = line[0] == ' ' || line[0] == '+';
      if ((!is_old && !is_new) || (is_old && before.count-- == 0) || (is_new && after.count-- == 0))
        refuse(miscounted, write_it_anew);
      const std::string text = line.substr(1);
      const bool is_added = !is_old || pass_old_line(before.first++, text, after.first, result);
      if (is_new) result.push_back({after.first++, text, is_added});
      if (!is_new && !is_added) result.push_back({after.first, text, true, {}, true});
    }
    if (has_at(0, "+")) refuse(miscounted, write_it_anew);
    shift_ = after.first - before.first;
  }

  std::vector<std::string> lines_;
  std::string name_;
  KnownLines& known_;
  std::size_t at_ = 0;

  // Of the file whose hunks are being read.
  std::vector<PatchLine> earlier_;
  std::size_t next_earlier_ = 0;
  int shift_ = 0;
};

}  // namespace

std::string without_spaces(std::string line) {
  std::erase_if(line, [](unsigned char byte) { return std::isspace(byte) != 0; });
  return line;
}

std::vector<std::string> lines_of(const std::string& text) {
  std::istringstream stream(text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text);
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);)
    lines.push_back(line.substr(0, line.find_last_not_of('\r') + 1));
  return lines;
}

bool DiffSeries::add(const std::string& text, const std::string& name) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw CannotTest(name + " is UTF-16", "Write it with `git diff --output=FILE`.");
  if (text.starts_with("\x1F\x8B")) throw CannotTest(name + " is compressed", "Unpack it first.");
  if (text.starts_with("\x1B["))
    throw CannotTest(name + " has colour codes", "Write it with `git diff --no-color`.");
  return DiffReader(text, name, lines_).read();
}

std::vector<PatchedFile> DiffSeries::files() const {
  std::vector<PatchedFile> files;
  for (const auto& [path, lines] : lines_) {
    if (std::ranges::any_of(lines, &PatchLine::is_changed)) files.push_back({path, lines});
  }
  return files;
}

}  // namespace streamcheck
