#pragma once

#include "core/ledger/outline.hpp"
#include <array>

namespace memactor::detail {

/// A Bloom filter of the sessions and request keys in one checkpoint. Each checkpoint starts with
/// one, so that an append can pass over those that do not concern it.
class name_filter {
public:
  static constexpr std::size_t stored_bytes = 4000;

  void add(const outline& brief);
  bool may_hold(name_hash session) const;
  bool may_hold(const request_key& key) const { return may_hold(key[0]); }

  /// It has a checksum of its own, since it is read without the rest.
  void write(byte_writer& out, std::uint64_t seed) const;
  /// Nothing if it is damaged, or was written with another seed.
  static std::optional<name_filter> read(std::string_view checkpoint, std::uint64_t seed);

private:
  static constexpr std::size_t bit_count = 8 * (stored_bytes - sizeof(std::uint64_t));

  static std::array<std::size_t, 4> bits_for(std::uint64_t hash);
  void set(std::uint64_t hash);

  std::string bits_ = std::string(bit_count / 8, '\0');
};

} // namespace memactor::detail
