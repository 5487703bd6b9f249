// Integers and length-prefixed strings, to and from little-endian bytes.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "makeshader/pack/error.h"

namespace kiln::pack {

static_assert(std::endian::native == std::endian::little, "packs are read and written in native byte order");

inline std::string_view as_chars(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline std::span<const std::byte> as_bytes(std::string_view chars) { return std::as_bytes(std::span(chars)); }

class ByteWriter {
 public:
  void raw(std::string_view bytes) { bytes_ += bytes; }

  template <std::unsigned_integral T>
  void integer(T value) {
    raw(as_chars(std::as_bytes(std::span(&value, 1))));
  }

  void string(std::string_view text) {
    integer(static_cast<uint32_t>(text.size()));
    raw(text);
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

// Throws Error rather than read past the end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view raw(size_t size) {
    if (size > rest_.size()) throw Error("shader pack is corrupt: its index runs past its end");
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }

  template <std::unsigned_integral T>
  T integer() {
    const std::string_view bytes = raw(sizeof(T));
    T value = 0;
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }

  std::string_view string() { return raw(integer<uint32_t>()); }

  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

}  // namespace kiln::pack
