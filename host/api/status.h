// The border of the C API: exceptions stop here.
#pragma once

#include <cstddef>
#include <span>
#include <type_traits>

#include "dispatchers/error.h"
#include "kiln/types.h"

namespace kiln {

// Keeps the message of the exception being handled for kiln_last_error, and gives its status.
kiln_status status_of_current_exception() noexcept;

template <class Body>
kiln_status guard(const Body& body) noexcept {
  try {
    body();
    return KILN_OK;
  } catch (...) {
    return status_of_current_exception();
  }
}

template <class T>
T& given(T* pointer, const char* name) {
  if (pointer == nullptr) throw Error(KILN_INVALID, fmt::format("{} is NULL", name));
  return *pointer;
}

template <class Void>
auto given_bytes(Void* data, size_t size, const char* name) {
  require(data != nullptr || size == 0, "{} is NULL", name);
  using Byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;
  return std::span(static_cast<Byte*>(data), size);
}

template <class T>
T given_or_default(const T* pointer) {
  return pointer == nullptr ? T{} : *pointer;
}

}  // namespace kiln
