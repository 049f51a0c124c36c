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

// A data file is remembered until forget_descriptor(), since asking the kernel costs more than the
// read does.
std::optional<DataFile> data_file_behind(int fd);
void forget_descriptor(int fd);

}  // namespace streamcheck::faults
