#pragma once

#include "core/base/failure.hpp"

#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace memactor::detail {

static_assert(std::endian::native == std::endian::little, "stored numbers are little-endian");

template <class T>
std::string_view bytes_of(std::span<const T> values) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <class T>
std::vector<T> values_from(std::string_view bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!values.empty()) {
    std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
  }
  return values;
}

inline std::uint64_t zigzag(std::int64_t value) {
  return (static_cast<std::uint64_t>(value) << 1U) ^ static_cast<std::uint64_t>(value >> 63);
}

inline std::int64_t unzigzag(std::uint64_t value) {
  return static_cast<std::int64_t>((value >> 1U) ^ (~(value & 1U) + 1));
}

/// Builds the binary forms that are stored: LEB128 numbers and length-prefixed strings.
class byte_writer {
public:
  void number(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7U) {
      bytes_.push_back(static_cast<char>(value | 0x80U));
    }
    bytes_.push_back(static_cast<char>(value));
  }
  void raw(std::string_view bytes) { bytes_.append(bytes); }
  void text(std::string_view bytes) {
    number(bytes.size());
    raw(bytes);
  }
  template <class T>
  void fixed(const T& value) {
    raw(bytes_of(std::span<const T>(&value, 1)));
  }
  template <class T>
  void array(const std::vector<T>& values) {
    text(bytes_of(std::span<const T>(values)));
  }

  void reserve(std::size_t size) { bytes_.reserve(size); }
  const std::string& bytes() const { return bytes_; }
  std::string take() { return std::move(bytes_); }

private:
  std::string bytes_;
};

/// Reads what `byte_writer` wrote, and fails with `corrupt` on anything else.
class byte_reader {
public:
  explicit byte_reader(std::string_view bytes) : rest_(bytes) {}

  bool done() const { return rest_.empty(); }

  std::uint64_t number() {
    // Most stored numbers are one byte.
    if (!rest_.empty() && static_cast<std::uint8_t>(rest_.front()) < 0x80) {
      const auto small = static_cast<std::uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      return small;
    }
    return long_number();
  }
  std::uint64_t long_number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<std::uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) {
        return value;
      }
    }
    malformed();
  }
  std::string_view raw(std::uint64_t size) {
    if (size > rest_.size()) {
      malformed();
    }
    const auto bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }
  std::string_view text() { return raw(number()); }
  template <class T>
  T fixed() {
    T value;
    std::memcpy(&value, raw(sizeof(T)).data(), sizeof(T));
    return value;
  }
  template <class T>
  std::vector<T> array() {
    return values_from<T>(text());
  }

  /// Narrows a stored number to an integer or an enumerator no greater than `most`.
  template <class T>
  static T narrow(std::uint64_t value, T most = std::numeric_limits<T>::max()) {
    if (value > static_cast<std::uint64_t>(most)) {
      malformed();
    }
    return static_cast<T>(value);
  }

  [[noreturn]] static void malformed() { fail(error_code::corrupt, "its bytes are malformed"); }

private:
  std::string_view rest_;
};

} // namespace memactor::detail
