#pragma once

namespace streamcheck::probe {

// Makes every call of `function` reach `replacement`. Gives a way to call the original, or null if
// the function's first instructions cannot be moved.
void* place_detour(void* function, void* replacement);

}  // namespace streamcheck::probe
