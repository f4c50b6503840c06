#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace memactor::detail {

using digest = std::array<char, 32>;

inline std::string_view bytes_of(const digest& value) { return {value.data(), value.size()}; }

/// All zeros unless the bytes are exactly one digest.
inline digest digest_from(std::string_view bytes) {
  digest value{};
  bytes.copy(value.data(), bytes.size() == value.size() ? value.size() : 0);
  return value;
}

/// SHA-256 of the parts, end to end.
digest sha256(std::initializer_list<std::string_view> parts);

/// The name that git gives a file with these bytes, in hexadecimal.
std::string git_blob_id(std::string_view bytes);

/// Takes both alphabets. Text that is no base64 gives bytes that mean nothing.
std::string decode_base64(std::string_view base64);

/// A fast hash that never changes between versions. It is no defence against a forger.
std::uint64_t quick_hash(std::string_view bytes, std::uint64_t seed = 0);

/// Encrypts or decrypts with AES-256-CTR. A key must serve for one text only.
std::string apply_keystream(const digest& key, std::string_view bytes);

std::string random_bytes(std::size_t count);

std::string to_hex(std::string_view bytes);
inline std::string to_hex(const digest& value) { return to_hex(bytes_of(value)); }
std::optional<std::string> from_hex(std::string_view text);

/// Ed25519. Private keys are PEM text; public keys and signatures are raw bytes.
std::string new_private_key();
std::string public_key_of(std::string_view private_key);
std::string sign(std::string_view private_key, std::string_view message);
bool signature_holds(std::string_view public_key, std::string_view message,
                     std::string_view signature);

} // namespace memactor::detail
