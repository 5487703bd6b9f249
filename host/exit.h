// At exit a driver tears itself down before statics that are older than it, and may crash if one of them then
// destroys a context. Such late objects are left to the system.
#pragma once

namespace kiln {

// Call once a device has been opened.
void watch_for_exit();

// True if the process is exiting, and `object` must therefore not be destroyed.
bool abandon_if_exiting(const void* object) noexcept;

}  // namespace kiln
