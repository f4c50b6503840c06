#include "core/base/crypto.hpp"

#include "core/base/failure.hpp"

#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <pthread.h>
// Most of what is hashed is one short word, for which a call into the library costs as much again.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <charconv>
#include <memory>

namespace memactor::detail {
namespace {

using context_ptr = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;
using key_ptr = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using bio_ptr = std::unique_ptr<BIO, decltype(&BIO_free)>;

constexpr std::size_t public_key_bytes = 32;
constexpr std::size_t signature_bytes = 64;

unsigned char* octets(char* bytes) { return reinterpret_cast<unsigned char*>(bytes); }
const unsigned char* octets(const char* bytes) {
  return reinterpret_cast<const unsigned char*>(bytes);
}

void check(int status, std::string_view what) {
  if (status != 1) {
    fail(error_code::internal, "OpenSSL could not {}", what);
  }
}

context_ptr new_context() { return {EVP_MD_CTX_new(), EVP_MD_CTX_free}; }

key_ptr read_private_key(std::string_view pem) {
  const bio_ptr input(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  // Without this callback, OpenSSL asks the terminal for an encrypted key's password.
  const auto no_password = [](char*, int, int, void*) { return 0; };
  key_ptr key(PEM_read_bio_PrivateKey(input.get(), nullptr, no_password, nullptr), EVP_PKEY_free);
  if (!key || EVP_PKEY_id(key.get()) != EVP_PKEY_ED25519) {
    invalid("the signing key is not an unencrypted Ed25519 key in PEM form");
  }
  return key;
}

} // namespace

digest sha256(std::initializer_list<std::string_view> parts) {
  // Looking the algorithm up costs more than hashing a record.
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  thread_local const context_ptr context = new_context();
  check(EVP_DigestInit_ex2(context.get(), algorithm, nullptr), "hash");
  for (const auto part : parts) {
    check(EVP_DigestUpdate(context.get(), part.data(), part.size()), "hash");
  }
  digest value{};
  check(EVP_DigestFinal_ex(context.get(), octets(value.data()), nullptr), "hash");
  return value;
}

std::string git_blob_id(std::string_view bytes) {
  constexpr std::size_t sha1_bytes = 20;
  const auto object = fmt::format("blob {}{}{}", bytes.size(), '\0', bytes);
  std::string hash(sha1_bytes, '\0');
  check(EVP_Digest(object.data(), object.size(), octets(hash.data()), nullptr, EVP_sha1(), nullptr),
        "hash");
  return to_hex(hash);
}

std::string decode_base64(std::string_view base64) {
  std::string digits(base64);
  std::erase_if(digits, [](char c) { return c == '\n' || c == '\r' || c == '='; });
  std::ranges::replace(digits, '-', '+');
  std::ranges::replace(digits, '_', '/');
  const auto size = digits.size() * 3 / 4;
  digits.resize((digits.size() + 3) / 4 * 4, 'A');
  std::string bytes(digits.size() / 4 * 3, '\0');
  EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                  reinterpret_cast<const unsigned char*>(digits.data()),
                  static_cast<int>(digits.size()));
  bytes.resize(size);
  return bytes;
}

std::uint64_t quick_hash(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::string random_bytes(std::size_t count) {
  // One call to the generator serves many salts.
  constexpr std::size_t refill_bytes = 1024;
  thread_local std::string pool;
  // A forked child must not hand out the bytes that its parent will. The thread that forks may
  // never have constructed its pool, so the handler touches only a plain number.
  thread_local std::size_t left = 0;
  [[maybe_unused]] static const int registered =
      ::pthread_atfork(nullptr, nullptr, [] { left = 0; });
  if (left < count) {
    pool.resize(std::max(count, refill_bytes));
    check(RAND_bytes(octets(pool.data()), static_cast<int>(pool.size())), "make random bytes");
    left = pool.size();
  }
  left -= count;
  return pool.substr(left, count);
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text(bytes.size() * 2, '0');
  auto* next = text.data();
  for (const unsigned char byte : bytes) {
    *next++ = digits[byte >> 4U];
    *next++ = digits[byte & 15U];
  }
  return text;
}

std::optional<std::string> from_hex(std::string_view text) {
  std::string bytes;
  for (; text.size() >= 2; text.remove_prefix(2)) {
    unsigned char byte = 0;
    if (std::from_chars(text.data(), text.data() + 2, byte, 16).ptr != text.data() + 2) {
      return std::nullopt;
    }
    bytes += static_cast<char>(byte);
  }
  return text.empty() ? std::optional(bytes) : std::nullopt;
}

std::string new_private_key() {
  const key_ptr key(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"), EVP_PKEY_free);
  const bio_ptr output(BIO_new(BIO_s_mem()), BIO_free);
  check(PEM_write_bio_PrivateKey(output.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr),
        "make a key");
  char* pem = nullptr;
  const auto size = BIO_get_mem_data(output.get(), &pem);
  return {pem, static_cast<std::size_t>(size)};
}

std::string public_key_of(std::string_view private_key) {
  std::string bytes(public_key_bytes, '\0');
  auto size = bytes.size();
  check(
      EVP_PKEY_get_raw_public_key(read_private_key(private_key).get(), octets(bytes.data()), &size),
      "read a public key");
  return bytes;
}

std::string sign(std::string_view private_key, std::string_view message) {
  const auto key = read_private_key(private_key);
  const auto context = new_context();
  std::string signature(signature_bytes, '\0');
  auto size = signature.size();
  check(EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key.get()), "sign");
  check(EVP_DigestSign(context.get(), octets(signature.data()), &size, octets(message.data()),
                       message.size()),
        "sign");
  return signature;
}

bool signature_holds(std::string_view public_key, std::string_view message,
                     std::string_view signature) {
  const key_ptr key(EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr,
                                                octets(public_key.data()), public_key.size()),
                    EVP_PKEY_free);
  const auto context = new_context();
  return key && EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, key.get()) == 1 &&
         EVP_DigestVerify(context.get(), octets(signature.data()), signature.size(),
                          octets(message.data()), message.size()) == 1;
}

std::string apply_keystream(const digest& key, std::string_view bytes) {
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context(
      EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  const std::array<unsigned char, 16> counter{};
  std::string changed(bytes.size(), '\0');
  int size = 0;
  check(EVP_EncryptInit_ex(context.get(), EVP_aes_256_ctr(), nullptr, octets(key.data()),
                           counter.data()),
        "start a cipher");
  check(EVP_EncryptUpdate(context.get(), octets(changed.data()), &size, octets(bytes.data()),
                          static_cast<int>(bytes.size())),
        "encrypt");
  return changed;
}

} // namespace memactor::detail
