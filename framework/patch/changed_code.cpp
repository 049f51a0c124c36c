#include "framework/patch/changed_code.h"

#include <algorithm>
#include <regex>

#include "framework/patch/impossible_code.h"

namespace streamcheck {
namespace {

using TokensByLine = std::map<int, std::vector<std::string>>;

TokensByLine tokens_by_line(const c_source::Text& text) {
  TokensByLine lines;
  for (const c_source::Token& token : c_source::tokens_of(text))
    lines[token.line].push_back(token.text);
  return lines;
}

std::string name_in(const c_source::Piece& piece) {
  return piece.names.empty() ? "" : piece.names.front();
}

class ChangeFinder {
 public:
  ChangeFinder(const BuiltFile& file, BuiltSources& sources)
      : file_(file),
        lines_(file.versions.lines),
        sources_(sources),
        code_(*sources.code_of(file.source)),
        reports_(pieces_that_report_the_impossible(code_.outline())),
        old_outline_(file.versions.before),
        old_tokens_(tokens_by_line(file.versions.before)),
        new_tokens_(tokens_by_line(file.versions.after)),
        changes_(lines_.size()) {
    int shift = 0;
    for (const PatchLine& line : lines_) {
      old_numbers_.push_back(line.number + shift);
      shift += line.is_removed ? 1 : line.is_changed ? -1 : 0;
    }
  }

  std::vector<ChangedLine> find() {
    for (std::size_t first = 0, end = 0; first < lines_.size(); first = std::max(end, first + 1)) {
      for (end = first; end < lines_.size() && lines_[end].is_changed && is_in_one_run(first, end);)
        ++end;
      if (end > first) find_in_run(first, end);
    }
    return std::move(changes_);
  }

 private:
  using Kind = c_source::Kind;

  [[nodiscard]] bool is_in_one_run(std::size_t first, std::size_t index) const {
    return index == first || lines_[index].number - lines_[index - 1].number ==
                                 (lines_[index - 1].is_removed ? 0 : 1);
  }

  void find_in_run(std::size_t first, std::size_t end) {
    std::vector<std::string> removed;
    std::vector<std::string> added;
    for (std::size_t index = first; index < end; ++index) {
      if (lines_[index].is_removed) removed += old_tokens_[old_numbers_[index]];
      if (!lines_[index].is_removed) added += new_tokens_[lines_[index].number];
    }
    // The ends of a comment, put around lines or taken from them, change those lines.
    const bool changes_the_next = end < lines_.size() && !lines_[end].is_changed &&
                                  old_tokens_[old_numbers_[end]] != new_tokens_[lines_[end].number];
    if (removed == added && !changes_the_next) return;

    bool has_code = false;
    for (std::size_t index = first; index < end; ++index) {
      if (lines_[index].is_removed) continue;
      for (const int piece : code_.outline().pieces_on(lines_[index].number))
        add_piece(piece, lines_[index].number, changes_[index]);
      has_code |= changes_[index].has_code;
    }
    if (!has_code) add_what_has_no_code_left(first, end);
  }

  void add_piece(int index, int line, ChangedLine& change) {
    const c_source::Piece& piece = code_.outline().pieces()[index];
    if (piece.kind == Kind::punctuation || piece.kind == Kind::conditional ||
        piece.kind == Kind::inert)
      return;
    change.has_code = true;
    change.cannot_happen |= reports_.contains(index);
    change.function = name_in(
        piece.function != c_source::no_function ? code_.outline().pieces()[piece.function] : piece);
    if (piece.kind == Kind::table) return;
    if (piece.function != c_source::no_function && piece.kind != Kind::macro)
      change.entries.merge(code_.entries_of(piece.function));
    if (piece.kind == Kind::signature || piece.names.empty()) {
      if (piece.function != c_source::no_function)
        change.places.merge(code_.places_of(index, line));
      return;
    }
    const auto [known, is_new] = uses_.try_emplace(index);
    if (is_new) known->second = sources_.uses_of(piece, file_.source);
    const Uses& uses = known->second;
    if (!uses.decides_what_is_compiled)
      change.places.insert(uses.places.begin(), uses.places.end());
  }

  // A deletion, or a change of braces or of an #if alone.
  void add_what_has_no_code_left(std::size_t first, std::size_t end) {
    ChangedLine& change = changes_[first];
    const int line = lines_[first].number;
    if (const int function = code_.function_across(line); function != c_source::no_function) {
      change = {code_.places_around(line), code_.entries_of(function), true, false,
                name_in(code_.outline().pieces()[function])};
      return;
    }
    bool has_whole_definitions = false;
    bool has_a_frame = false;
    for (std::size_t index = first; index < end; ++index) {
      const bool is_old = lines_[index].is_removed;
      const c_source::Outline& outline = is_old ? old_outline_ : code_.outline();
      for (const int number :
           outline.pieces_on(is_old ? old_numbers_[index] : lines_[index].number)) {
        const c_source::Piece& piece = outline.pieces()[number];
        const Uses uses = piece.function == c_source::no_function
                              ? sources_.uses_of(piece, file_.source)
                              : Uses{};
        if (!uses.decides_what_is_compiled)
          change.places.insert(uses.places.begin(), uses.places.end());
        // Without an enum's constant or a struct's member, the ones after it move.
        change.has_code |= uses.is_mentioned || piece.kind == Kind::table ||
                           (piece.depth > 0 && piece.function == c_source::no_function);
        if (change.function.empty()) change.function = name_in(piece);
        has_whole_definitions |= piece.kind == Kind::signature || !piece.names.empty();
        has_a_frame |= piece.kind == Kind::conditional || piece.kind == Kind::punctuation;
      }
    }
    change.has_code |= has_a_frame && !has_whole_definitions && !has_only_includes(first, end);
  }

  // With any #if around them whole, so that it decides about nothing else.
  [[nodiscard]] bool has_only_includes(std::size_t first, std::size_t end) const {
    static const std::regex directive(R"(^\s*(?:#\s*(if|endif|include)|$))");
    std::array<int, 2> depths{};
    for (std::size_t index = first; index < end; ++index) {
      std::smatch match;
      if (!std::regex_search(lines_[index].text, match, directive)) return false;
      int& depth = depths.at(lines_[index].is_removed ? 1 : 0);
      depth += match[1] == "if" ? 1 : match[1] == "endif" ? -1 : 0;
      if (depth < 0) return false;
    }
    return depths == std::array{0, 0};
  }

  const BuiltFile& file_;
  const std::vector<PatchLine>& lines_;
  BuiltSources& sources_;
  SourceCode& code_;
  std::set<int> reports_;
  c_source::Outline old_outline_;
  TokensByLine old_tokens_;
  TokensByLine new_tokens_;
  std::vector<int> old_numbers_;
  std::map<int, Uses> uses_;  // by piece
  std::vector<ChangedLine> changes_;
};

}  // namespace

std::vector<ChangedLine> changed_code_of(const BuiltFile& file, BuiltSources& sources) {
  return ChangeFinder(file, sources).find();
}

}  // namespace streamcheck
