#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "faults/plan.h"

namespace streamcheck::faults {

struct DataFile {
  std::uint32_t number = 0;
  Fork fork = Fork::main;
  std::uint32_t segment = 0;

  bool operator==(const DataFile&) const = default;
};

// Recognises DATABASE/[tBACKEND_]NUMBER[_FORK][.SEGMENT] at the end of a path.
std::optional<DataFile> parse_data_file(std::string_view path);

std::optional<DataFile> data_file_behind(int fd);

}  // namespace streamcheck::faults
