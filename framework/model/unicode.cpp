#include "framework/model/unicode.h"

#include <nlohmann/json.hpp>

namespace streamcheck {

std::string valid_utf8(const std::string& bytes) {
  using nlohmann::json;
  return json::parse(json(bytes).dump(-1, ' ', false, json::error_handler_t::replace));
}

}  // namespace streamcheck
