#pragma once

namespace kiln {

// For work whose failure costs only time, since it is done again later. Says whether `body` finished.
template <class Body>
bool attempt(const Body& body) noexcept {
  try {
    body();
    return true;
  } catch (...) {
    return false;
  }
}

}  // namespace kiln
