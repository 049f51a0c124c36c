#include "framework/patch/source_code.h"

#include <algorithm>

namespace streamcheck {
namespace {

using c_source::Kind;
using c_source::Piece;

const std::vector<LineRow>& rows_on(int line, const RowsByLine& lines) {
  static const std::vector<LineRow> none;
  const auto found = lines.find(line);
  return found != lines.end() ? found->second : none;
}

bool is_executable(const Piece& piece) {
  return piece.kind == Kind::statement || piece.kind == Kind::jump ||
         piece.kind == Kind::loop_or_test || piece.kind == Kind::signature;
}

bool may_be_cut_short_before(const Piece& piece, int line) {
  return std::ranges::any_of(piece.tokens, [&](const c_source::Token& token) {
    return token.line < line && (token.text == "&&" || token.text == "||" || token.text == "?");
  });
}

}  // namespace

SourceCode::SourceCode(std::string source, const c_source::Text& text, const LineTables& tables)
    : source_(std::move(source)), outline_(text) {
  if (tables.sources().contains(source_)) modules_ = tables.sources().at(source_);
}

const BasicBlocks& SourceCode::blocks_of(const CompiledFunction& function, Module& module) {
  const auto [blocks, is_new] = blocks_.try_emplace(&function);
  if (is_new) blocks->second = basic_blocks_of(function, module.code());
  return blocks->second;
}

// A row without an instruction may end the block before its address, or be left from a dead one.
std::optional<std::uint64_t> SourceCode::witness_of(const LineRow& row,
                                                    const std::vector<LineRow>& of_its_line,
                                                    Module& module) {
  const std::uint64_t address = row.code.first;
  const CompiledFunction* function = module.code().function_at(address);
  if (function == nullptr || !row.begins_statement) return {};
  if (!row.is_empty()) return address;
  const BasicBlocks& blocks = blocks_of(*function, module);
  bool has_instructions = false;
  for (const LineRow& own : of_its_line) {
    if (own.is_empty() || !function->has(own.code.first)) continue;
    has_instructions = true;
    if (own.code.first >= address &&
        blocks.starts.upper_bound(own.code.first) == blocks.starts.upper_bound(address))
      return own.code.first;
  }
  if (blocks.joins.contains(address) || (has_instructions && blocks.starts.contains(address)))
    return {};
  return address;
}

Places SourceCode::beginnings_on(int line) {
  Places places;
  for (Module* module : modules_) {
    const std::vector<LineRow>& rows = rows_on(line, module->rows_of(source_));
    for (const LineRow& row : rows) {
      if (const auto address = witness_of(row, rows, *module)) places.insert({module, *address});
    }
  }
  if (!places.empty()) return places;
  for (Module* module : modules_) {
    for (auto [call, end] = module->inlined_calls_of(source_).equal_range(line); call != end;
         ++call) {
      if (module->code().function_at(call->second) != nullptr)
        places.insert({module, call->second});
    }
  }
  return places;
}

Places SourceCode::instructions_on(int line) {
  Places places;
  for (Module* module : modules_) {
    for (const LineRow& row : rows_on(line, module->rows_of(source_))) {
      if (!row.is_empty() && module->code().function_at(row.code.first) != nullptr)
        places.insert({module, row.code.first});
    }
  }
  return places;
}

Places SourceCode::beginnings_of(int piece) {
  const Piece& whole = outline_.pieces()[piece];
  Places places;
  for (int line = whole.first_line(); is_executable(whole) && line <= whole.last_line(); ++line) {
    // A line that it shares may have only the other's code.
    if (places.empty() && (line == whole.first_line() || outline_.pieces_on(line).size() == 1))
      places = beginnings_on(line);
  }
  return places;
}

// One copy of two equal statements may serve both, under the line of either.
bool SourceCode::is_joined_with_a_twin(int piece) {
  const std::vector<Piece>& pieces = outline_.pieces();
  const Piece& own = pieces[piece];
  for (int other = own.function;
       other < std::ssize(pieces) && pieces[other].function == own.function; ++other) {
    if (other != piece && own.kind == Kind::statement &&
        std::ranges::equal(own.tokens, pieces[other].tokens, {}, &c_source::Token::text,
                           &c_source::Token::text) &&
        of_its_straight_line(other).empty())
      return true;
  }
  return false;
}

Places SourceCode::of_its_straight_line(int piece) {
  Places places = beginnings_of(piece);
  for (int next = piece; places.empty() && outline_.runs_on_into_next(next);)
    places = beginnings_of(++next);
  for (int before = piece; places.empty() && outline_.runs_on_into_next(before - 1);)
    places = beginnings_of(--before);
  return places;
}

Places SourceCode::places_of(int piece, int line) {
  if (is_joined_with_a_twin(piece)) return {};
  Places places = beginnings_on(line);
  if (places.empty() && may_be_cut_short_before(outline_.pieces()[piece], line))
    places = instructions_on(line);
  return places.empty() ? of_its_straight_line(piece) : places;
}

int SourceCode::function_across(int line) const {
  const std::vector<Piece>& pieces = outline_.pieces();
  const auto next =
      std::ranges::find_if(pieces, [&](const Piece& piece) { return piece.last_line() >= line; });
  const bool is_inside = next != pieces.end() && next->function != c_source::no_function &&
                         pieces[next->function].first_line() < line;
  return is_inside ? next->function : c_source::no_function;
}

Places SourceCode::places_around(int line) {
  const std::vector<Piece>& pieces = outline_.pieces();
  const int function = function_across(line);
  int next = function;
  while (pieces[next].last_line() < line) ++next;
  if (pieces[next].first_line() < line) return of_its_straight_line(next);

  // First the statements that ran if it did, since the code after a block runs without that block.
  Places places;
  const Piece& before = pieces[next - 1];
  if (before.kind == Kind::statement && pieces[next - 2].kind != Kind::loop_or_test &&
      !pieces[next - 2].is("else"))
    places = of_its_straight_line(next - 1);
  if (is_executable(pieces[next]) || pieces[next].is("{")) places.merge(of_its_straight_line(next));
  if (!places.empty()) return places;

  for (const int step : {-1, 1}) {
    Places nearest;
    for (int index = step < 0 ? next - 1 : next;
         nearest.empty() && index >= function && index < std::ssize(pieces) &&
         pieces[index].function == function;
         index += step) {
      if (pieces[index].depth <= before.depth + (before.is("{") ? 1 : 0))
        nearest = beginnings_of(index);
    }
    if (!nearest.empty()) return nearest;
  }
  return {};
}

Places SourceCode::entries_of(int signature) {
  const auto [entries, is_new] = entries_.try_emplace(signature);
  const std::vector<Piece>& pieces = outline_.pieces();
  for (int index = signature;
       is_new && index < std::ssize(pieces) && pieces[index].function == signature; ++index) {
    for (const auto& [module, address] : instructions_on(pieces[index].first_line()))
      entries->second.insert({module, module->code().function_at(address)->ranges.front().first});
  }
  return entries->second;
}

}  // namespace streamcheck
