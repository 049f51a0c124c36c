#pragma once

#include <cstdint>

namespace streamcheck::probe {

// Makes every call of `function` set `was_called` and reach `replacement`. Gives a way to call the
// original, or null if the function's first instructions cannot be moved.
void* place_detour(void* function, void* replacement, bool* was_called);

// Is this among the first instructions of a function with a detour, which now run elsewhere?
bool is_moved(std::uintptr_t address);
// That function's entry if so, else the address itself.
std::uintptr_t entry_if_moved(std::uintptr_t address);

}  // namespace streamcheck::probe
