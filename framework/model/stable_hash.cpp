#include "framework/model/stable_hash.h"

namespace streamcheck {

// Not inline, since the commands hash whole programs and are compiled without optimisation.
std::uint64_t stable_hash(std::string_view text, std::uint64_t hash) {
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

}  // namespace streamcheck
