#include "core/tokenizer/normalizer.hpp"

#include "core/base/text.hpp"
#include "core/tokenizer/fields.hpp"
#include "core/tokenizer/pattern.hpp"

#include <utf8proc.h>

namespace memactor::detail {
namespace {

/// Sorting a run of combining marks takes quadratic time, so one that no language has is cut.
std::size_t length_to_compose(std::string_view text) {
  constexpr std::size_t max_marks = 64;
  std::size_t at = 0;
  for (std::size_t marks = 0; at < text.size() && marks < max_marks;) {
    const auto* traits =
        utf8proc_get_property(static_cast<utf8proc_int32_t>(next_code_point(text, at)));
    const bool is_mark = traits->combining_class != 0 || traits->category == UTF8PROC_CATEGORY_MN ||
                         traits->category == UTF8PROC_CATEGORY_LM;
    marks = is_mark ? marks + 1 : 0;
  }
  return at;
}

std::string composed(std::string_view text, int options) {
  if (is_all_ascii(text)) {
    return std::string(text);
  }
  std::string whole;
  while (!text.empty()) {
    const auto length = length_to_compose(text);
    utf8proc_uint8_t* bytes = nullptr;
    const auto size =
        utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                     static_cast<utf8proc_ssize_t>(length), &bytes,
                     static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE | UTF8PROC_COMPOSE));
    const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(bytes, std::free);
    if (size < 0) {
      throw std::bad_alloc();
    }
    whole.append(bytes, bytes + size);
    text.remove_prefix(length);
  }
  return whole;
}

std::function<std::string(std::string_view)> normalizing_step(const boost::json::value& step) {
  const auto type = tokenizer_json::text(step, "type");
  if (type == "NFC" || type == "NFKC") {
    return [options = type == "NFKC" ? int{UTF8PROC_COMPAT} : 0](std::string_view text) {
      return composed(text, options);
    };
  }
  if (type == "Prepend") {
    return [prefix = std::string(tokenizer_json::text(step, "prepend"))](std::string_view text) {
      return text.empty() ? std::string() : prefix + std::string(text);
    };
  }
  if (type == "Replace") {
    const auto pattern = split_pattern::described_by(tokenizer_json::field(step, "pattern"));
    const std::string content(tokenizer_json::text(step, "content"));
    return [pattern, content](std::string_view text) {
      std::string replaced;
      pattern.cut(text, [&](std::string_view part, bool matched) {
        replaced += matched ? std::string_view(content) : part;
      });
      return replaced;
    };
  }
  invalid("the tokenizer's normalizer {} is not supported; NFC, NFKC, Prepend and Replace are",
          detail::quoted(type));
}

} // namespace

text_normalizer::text_normalizer(const boost::json::value& description) {
  for (const auto* step : tokenizer_json::steps_of(description, "normalizers")) {
    steps_.push_back(normalizing_step(*step));
  }
}

std::string text_normalizer::apply(std::string_view text) const {
  std::string normal(text);
  for (const auto& step : steps_) {
    normal = step(normal);
  }
  return normal;
}

} // namespace memactor::detail
