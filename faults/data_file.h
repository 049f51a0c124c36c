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

// Recognises a relation's file by the path that the server opens it with, which is relative to its
// own data directory. So no file of another cluster is ever taken for one, whatever its name.
std::optional<DataFile> parse_data_file(std::string_view path);

void note_descriptor(int fd, const std::optional<DataFile>& file);
std::optional<DataFile> data_file_behind(int fd);

}  // namespace streamcheck::faults
