#include "framework/patch/name_uses.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "framework/system/files.h"

namespace streamcheck {
namespace {

bool has_word(const std::string& text, const std::string& word) {
  const auto is_of_a_name = [&](std::size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (std::size_t at = 0; (at = text.find(word, at)) != std::string::npos; ++at) {
    if (!is_of_a_name(at - 1) && !is_of_a_name(at + word.size())) return true;
  }
  return false;
}

// Gives the line, or 0.
int line_that_uses(const std::string& name, bool is_a_member, const c_source::Piece& piece) {
  for (std::size_t at = 0; at < piece.tokens.size(); ++at) {
    if (piece.tokens[at].text != name) continue;
    const std::string before = at > 0 ? piece.tokens[at - 1].text : "";
    if ((before == "." || before == "->") == is_a_member) return piece.tokens[at].line;
  }
  return 0;
}

}  // namespace

BuiltSources::BuiltSources(LineTables& tables, const std::vector<BuiltFile>& patched)
    : tables_(tables), patched_(patched) {
  for (const BuiltFile& file : patched) {
    if (!file.source.empty()) code_[file.source].emplace(file.source, file.versions.after, tables);
  }
}

SourceCode* BuiltSources::code_of(const std::string& source) {
  const auto [found, is_new] = code_.try_emplace(source);
  std::optional<SourceCode>& code = found->second;
  if (const auto text = is_new ? built_text(source, tables_) : std::nullopt)
    code.emplace(source, *text, tables_);
  return code ? &*code : nullptr;
}

std::vector<std::string> BuiltSources::sources_that_see(const c_source::Piece& declaration,
                                                        const std::string& name,
                                                        const std::string& source) {
  const std::string& first = declaration.tokens.front().text;
  const bool is_exported = declaration.kind == c_source::Kind::declaration &&
                           declaration.depth == 0 && first != "static" && first != "typedef";
  if (!source.ends_with(".h") && !is_exported) return {source};
  if (bytes_.empty()) {
    for (const BuiltFile& file : patched_)
      bytes_[file.source] = fmt::format("{}", fmt::join(file.versions.after, "\n"));
    for (const auto& [path, modules] : tables_.sources()) {
      if ((path.ends_with(".c") || path.ends_with(".h")) && access(path.c_str(), R_OK) == 0)
        bytes_.emplace(path, read_file(path));
    }
  }
  std::vector<std::string> sources;
  for (const auto& [path, bytes] : bytes_) {
    // Many structs have a member of one name.
    const auto is_named = [&text = bytes](const std::string& type) { return has_word(text, type); };
    if (has_word(bytes, name) && (declaration.kind != c_source::Kind::member ||
                                  std::ranges::any_of(declaration.types, is_named)))
      sources.push_back(path);
  }
  return sources;
}

void BuiltSources::add_uses_in(const std::string& source, const std::string& name,
                               const c_source::Piece& declaration, Search& search) {
  using c_source::Kind;
  SourceCode* code = code_of(source);
  if (code == nullptr) return;
  const std::vector<c_source::Piece>& pieces = code->outline().pieces();
  for (int index = 0; index < std::ssize(pieces); ++index) {
    const c_source::Piece& piece = pieces[index];
    const int line = line_that_uses(name, declaration.kind == Kind::member, piece);
    const bool is_local = declaration.kind == Kind::variable;
    const bool declares_it =
        piece.kind != Kind::signature && std::ranges::count(piece.names, name) > 0;
    if (line == 0 || declares_it || (is_local && piece.function != declaration.function)) continue;
    search.uses.is_mentioned = true;
    if (piece.kind == Kind::conditional) {
      search.uses.decides_what_is_compiled = true;
    } else if (piece.function != c_source::no_function && piece.kind != Kind::macro) {
      search.uses.places.merge(code->places_of(index, line));
    } else if (declaration.kind == Kind::macro || piece.kind == Kind::macro ||
               declaration.depth > 0) {
      // A type's name is not followed: nearly all code would come to depend on it.
      add_uses(piece, source, search);
    }
  }
}

void BuiltSources::add_uses(const c_source::Piece& declaration, const std::string& source,
                            Search& search) {
  for (const std::string& name : declaration.names) {
    if (!search.names.insert(name).second) continue;
    for (const std::string& user : sources_that_see(declaration, name, source))
      add_uses_in(user, name, declaration, search);
  }
}

Uses BuiltSources::uses_of(const c_source::Piece& declaration, const std::string& source) {
  Search search;
  add_uses(declaration, source, search);
  return search.uses;
}

}  // namespace streamcheck
