#pragma once

#include <random>
#include <string>

namespace streamcheck {

// A few cuts, copies and stray bytes, which the seed decides.
inline std::string mangled(std::string text, unsigned seed) {
  std::mt19937 random(seed);
  for (auto changes = 1 + random() % 4; changes > 0 && !text.empty(); --changes) {
    const std::size_t at = random() % text.size();
    const std::string telling = "\"'[]{}=#\n\\$:;-0123456789";
    switch (random() % 5) {
      case 0:
        text.resize(at);
        break;
      case 1:
        text.erase(at, random() % 20);
        break;
      case 2:
        text.insert(random() % text.size(), text.substr(at, random() % 60));
        break;
      case 3:
        text[at] = telling[random() % telling.size()];
        break;
      default:
        text[at] = static_cast<char>(random());
    }
  }
  return text;
}

// With a byte order mark and CRLF, and without the final newline.
inline std::string as_saved_on_windows(const std::string& text) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char character : text.substr(0, text.find_last_not_of('\n') + 1))
    saved += character == '\n' ? "\r\n" : std::string(1, character);
  return saved;
}

}  // namespace streamcheck
