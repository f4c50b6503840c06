#include "core/ledger/sealed_position.hpp"

#include "core/base/bytes.hpp"
#include "core/base/crypto.hpp"
#include <charconv>

namespace memactor::detail {

namespace {

constexpr std::size_t sealed_digits = 16;

// As in SIV: a keyed hash of the place both proves it and chooses its mask.
std::uint64_t keyed_hash(std::string_view purpose, std::uint64_t number, std::string_view salt) {
  const auto hash = sha256({purpose, salt, std::to_string(number)});
  return byte_reader(bytes_of(hash)).fixed<std::uint64_t>();
}

std::uint64_t hex_at(std::string_view text, std::size_t start) {
  std::uint64_t number = 0;
  std::from_chars(text.data() + start, text.data() + start + sealed_digits, number, 16);
  return number;
}

} // namespace

std::string seal_position(std::uint64_t position, std::string_view salt) {
  const auto proof = keyed_hash("proof", position, salt);
  return fmt::format("{}{:016x}{:016x}", sealed_mark, proof,
                     position ^ keyed_hash("mask", proof, salt));
}

std::optional<std::uint64_t> unseal_position(std::string_view text, std::string_view salt) {
  if (text.size() != sealed_mark.size() + 2 * sealed_digits) {
    return std::nullopt;
  }
  const auto position = hex_at(text, sealed_mark.size() + sealed_digits) ^
                        keyed_hash("mask", hex_at(text, sealed_mark.size()), salt);
  return seal_position(position, salt) == text ? std::optional(position) : std::nullopt;
}

} // namespace memactor::detail
