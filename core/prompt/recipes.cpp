#include "core/prompt/recipes.hpp"

#include <zstd.h>

namespace memactor::detail {
namespace {

/// What zstd reads without being told to expect more.
constexpr int max_window_log = 27;

/// The bytes that a recipe points into, and the key that hides it.
struct ingredients {
  std::string bytes;
  digest key;
};

ingredients ingredients_of(std::span<const record_ptr> sources, std::uint64_t check) {
  std::string bytes;
  byte_writer secret;
  secret.fixed(check);
  for (const auto& source : sources) {
    const auto& body = source->body.value();
    bytes += source->head.type == record_type::message ? body.detail : body.text;
    secret.raw(body.salt);
  }
  return {std::move(bytes), sha256({"memactor recipe", secret.bytes()})};
}

std::size_t unless_zstd_failed(std::size_t outcome, error_code code) {
  if (ZSTD_isError(outcome) != 0) {
    fail(code, "a prompt's recipe: {}", ZSTD_getErrorName(outcome));
  }
  return outcome;
}

} // namespace

std::string make_recipe(std::string_view text, std::span<const record_ptr> sources,
                        std::uint64_t check) {
  constexpr int min_window_log = 10;
  // The fastest level remembers about this much by itself.
  constexpr std::size_t near_bytes = 64U << 10U;
  const auto [bytes, key] = ingredients_of(sources, check);
  const auto window_log = std::clamp(static_cast<int>(std::bit_width(bytes.size() + text.size())),
                                     min_window_log, max_window_log);
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_windowLog, window_log);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_enableLongDistanceMatching,
                         bytes.size() > near_bytes ? 1 : 0);
  ZSTD_CCtx_refPrefix(context.get(), bytes.data(), bytes.size());
  std::string recipe(ZSTD_compressBound(text.size()), '\0');
  recipe.resize(unless_zstd_failed(
      ZSTD_compress2(context.get(), recipe.data(), recipe.size(), text.data(), text.size()),
      error_code::internal));
  return apply_keystream(key, recipe);
}

std::string follow_recipe(std::string_view recipe, std::span<const record_ptr> sources,
                          std::uint64_t check) {
  const auto [bytes, key] = ingredients_of(sources, check);
  const auto plain = apply_keystream(key, recipe);
  const auto size = ZSTD_getFrameContentSize(plain.data(), plain.size());
  if (size >= ZSTD_CONTENTSIZE_ERROR) {
    fail(error_code::corrupt, "a prompt's recipe does not go with its sources");
  }
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  ZSTD_DCtx_refPrefix(context.get(), bytes.data(), bytes.size());
  std::string text(size, '\0');
  unless_zstd_failed(
      ZSTD_decompressDCtx(context.get(), text.data(), text.size(), plain.data(), plain.size()),
      error_code::corrupt);
  return text;
}

} // namespace memactor::detail
