#pragma once

#include "framework/probe/server_api.h"

namespace streamcheck::probe {

// Enters the callback in Control::callbacks and gives its index.
std::uint8_t register_callback(ReadStreamBlockNumberCB callback);

// Is it our own code and not the server's?
bool is_bundled_callback(ReadStreamBlockNumberCB callback);

// Gives its index in Control::callers.
std::uint16_t register_caller(void* return_address);

void describe_origin(void* code, CodeOrigin& origin);

}  // namespace streamcheck::probe
