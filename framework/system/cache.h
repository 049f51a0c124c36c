// What is slow to make and is shared between runs: provisioned servers and compiled probes.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace streamcheck {

// Setting up can take a while, so it says what it is doing.
using Announce = std::function<void(const std::string&)>;

std::filesystem::path cache_folder();

// Gives cache_folder()/name, having `make` fill it first unless an earlier call completed that.
// Safe against other runs doing the same, and against being killed half way.
std::filesystem::path cached(const std::string& name,
                             const std::function<void(const std::filesystem::path&)>& make);

}  // namespace streamcheck
