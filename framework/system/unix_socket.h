// No call on one of these sockets blocks.
#pragma once

#include <filesystem>
#include <vector>

#include "framework/system/descriptor.h"

namespace streamcheck {

// Whoever can enter its folder can connect.
Descriptor listen_at(const std::filesystem::path& path);

// These two give -1 if there is nobody.
Descriptor accept_from(const Descriptor& listener);
Descriptor connect_to(const std::filesystem::path& path);

void send_descriptors(const Descriptor& socket, std::string text,
                      const std::vector<int>& descriptors);

}  // namespace streamcheck
