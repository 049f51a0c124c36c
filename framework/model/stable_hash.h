#pragma once

#include <cstdint>
#include <string_view>

namespace streamcheck {

// FNV-1a: the same on every machine and in every release, which std::hash does not promise.
std::uint64_t stable_hash(std::string_view text, std::uint64_t hash = 0xcbf29ce484222325);

}  // namespace streamcheck
