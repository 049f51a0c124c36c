#include "framework/report/markup.h"

#include <fmt/core.h>

#include "framework/system/unicode.h"

namespace streamcheck {

std::string escaped(const std::string& text) {
  std::string result;
  for (const char character : valid_utf8(text)) {
    if (std::string_view("&<>\"'\n\t").find(character) != std::string_view::npos) {
      result += fmt::format("&#{};", int{character});
    } else if (character >= 0 && character < ' ') {
      result += "\uFFFD";
    } else {
      result += character;
    }
    // XML has no way to write these two, nor the control characters above.
    if (result.ends_with("\xEF\xBF\xBE") || result.ends_with("\xEF\xBF\xBF"))
      result.back() = '\xBD';
  }
  return result;
}

}  // namespace streamcheck
