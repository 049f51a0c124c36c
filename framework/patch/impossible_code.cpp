#include "framework/patch/impossible_code.h"

#include <algorithm>

namespace streamcheck {
namespace {

bool raises_an_internal_error(const c_source::Piece& piece) {
  static const std::set<std::string> starts{"elog(ERROR", "elog(FATAL", "elog(PANIC",
                                            "pg_unreachable()", "Assert(false"};
  std::string start;
  for (std::size_t index = 0; index < std::min<std::size_t>(3, piece.tokens.size()); ++index)
    start += piece.tokens[index].text;
  const auto is_a_corruption_code = [](const c_source::Token& token) {
    return token.text.starts_with("ERRCODE_") && token.text.ends_with("_CORRUPTED");
  };
  return starts.contains(start) || start.starts_with("report_corruption(") ||
         (start.starts_with("ereport(") && std::ranges::any_of(piece.tokens, is_a_corruption_code));
}

// Those without a branch, so that every call ends in their report.
std::set<int> reporting_functions(const std::vector<c_source::Piece>& pieces) {
  std::set<int> reporting;
  std::set<int> branching;
  for (const c_source::Piece& piece : pieces) {
    if (raises_an_internal_error(piece)) reporting.insert(piece.function);
    if (piece.kind == c_source::Kind::loop_or_test || piece.kind == c_source::Kind::conditional)
      branching.insert(piece.function);
  }
  std::erase_if(reporting, [&](int function) {
    return function == c_source::no_function || branching.contains(function);
  });
  return reporting;
}

}  // namespace

std::set<int> pieces_that_report_the_impossible(const c_source::Outline& outline) {
  const std::vector<c_source::Piece>& pieces = outline.pieces();
  const std::set<int> functions = reporting_functions(pieces);
  std::set<std::string> names;
  for (const int function : functions)
    names.insert(pieces[function].names.begin(), pieces[function].names.end());

  std::set<int> found;
  for (int index = static_cast<int>(pieces.size()) - 1; index >= 0; --index) {
    const c_source::Piece& piece = pieces[index];
    const bool is_a_statement = piece.kind == c_source::Kind::statement;
    const bool is_a_prototype = piece.kind == c_source::Kind::declaration &&
                                piece.names.size() == 1 && names.contains(piece.names.front());
    if (raises_an_internal_error(piece) || functions.contains(piece.function) || is_a_prototype ||
        (is_a_statement && names.contains(piece.tokens.front().text)) ||
        (is_a_statement && outline.runs_on_into_next(index) && found.contains(index + 1) &&
         piece.depth > 1))
      found.insert(index);
  }
  return found;
}

}  // namespace streamcheck
