#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace streamcheck {

inline constexpr std::uintmax_t max_input_bytes = 1U << 20U;

std::string read_file(const std::filesystem::path& file);

// For what users supply: refuses anything but a regular file of at most max_input_bytes.
std::string read_input_file(const std::filesystem::path& file);

// A reader sees the old content or the new, never a part.
void write_file_atomically(const std::filesystem::path& file, std::string_view content);

// The same, but a device, a pipe or a symbolic link is written to as it is, and missing folders are
// made.
void write_output_file(const std::filesystem::path& file, std::string_view content);

// Those that a killed writer of `file` has left.
void remove_partial_files(const std::filesystem::path& file);

}  // namespace streamcheck
