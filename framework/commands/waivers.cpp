#include "framework/commands/waivers.h"

#include <fmt/core.h>

#include <sstream>

#include "framework/system/files.h"
#include "framework/system/unicode.h"

namespace streamcheck {
namespace {

constexpr const char* signature_form =
    "A signature reads TARGET/PROPERTY/DETAIL. Copy it from the finding, or a gap's key from the "
    "gap.";

bool is_a_signature(const std::string& word) {
  // These keys of gaps have a source file's path in them.
  const bool has_a_path = word.starts_with("never-ran/") || word.starts_with("unwatched/");
  const auto slashes = std::ranges::count(word, '/');
  return (has_a_path ? slashes >= 2 : slashes == 2) && word.find_first_of("/.~") != 0 &&
         !word.ends_with('/') && word.find_first_of(" \t") == std::string::npos;
}

std::string trimmed(const std::string& text, const char* characters) {
  const std::size_t first = text.find_first_not_of(characters);
  if (first == std::string::npos) return "";
  return text.substr(first, text.find_last_not_of(characters) - first + 1);
}

std::string plain_text_of(const std::string& file) {
  std::string text = read_input_file(file);
  if (text.find('\0') != std::string::npos)
    throw CannotTest(file + " is not plain text; it may be UTF-16", "Save it as UTF-8.");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  // Pasted from a web page or a mail.
  for (std::size_t at = 0; (at = text.find("\xC2\xA0", at)) != std::string::npos;)
    text.replace(at, 2, " ");
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return text;
}

std::vector<Waiver> waivers_in(const std::string& file) {
  std::vector<Waiver> waivers;
  std::istringstream lines(plain_text_of(file));
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    std::istringstream words(line);
    Waiver waiver;
    if (!(words >> waiver.signature) || waiver.signature.starts_with('#')) continue;
    std::getline(words, waiver.reason);
    waiver = {trimmed(waiver.signature, "\"'`:,"), valid_utf8(trimmed(waiver.reason, " \t\r#:-"))};
    if (!is_a_signature(waiver.signature))
      throw CannotTest(fmt::format("{}:{}: the line does not begin with a signature", file, number),
                       signature_form);
    if (waiver.reason.empty())
      throw CannotTest(fmt::format("{}:{}: the waiver has no reason", file, number),
                       "Write the reason after the signature, on the same line.");
    waivers.push_back(waiver);
  }
  return waivers;
}

}  // namespace

std::vector<Waiver> chosen_waivers(const std::vector<std::string>& given) {
  std::vector<Waiver> waivers;
  for (const std::string& word : given) {
    std::error_code no_such_file;
    if (std::filesystem::exists(word, no_such_file)) {
      waivers += waivers_in(word);
    } else if (is_a_signature(word)) {
      waivers.push_back({word});
    } else {
      throw CannotTest(fmt::format("--waive {} names neither a signature nor a file", word),
                       signature_form);
    }
  }
  return waivers;
}

}  // namespace streamcheck
