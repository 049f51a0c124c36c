#pragma once

#include "framework/probe/server_api.h"

namespace streamcheck::probe {

// Enters the callback in Control::callbacks and gives its index.
std::uint8_t register_callback(ReadStreamBlockNumberCB callback);

// Is it our own code and not the server's?
bool is_bundled_callback(ReadStreamBlockNumberCB callback);

}  // namespace streamcheck::probe
