#include "core/tokenizer/normalizer.hpp"

#include "core/base/text.hpp"
#include "core/tokenizer/character_map.hpp"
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

std::string in_normal_form(std::string_view text, int options) {
  if (is_all_ascii(text)) {
    return std::string(text);
  }
  std::string whole;
  while (!text.empty()) {
    const auto length = length_to_compose(text);
    utf8proc_uint8_t* bytes = nullptr;
    const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                   static_cast<utf8proc_ssize_t>(length), &bytes,
                                   static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE));
    const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(bytes, std::free);
    if (size < 0) {
      throw std::bad_alloc();
    }
    whole.append(bytes, bytes + size);
    text.remove_prefix(length);
  }
  return whole;
}

bool is_ideograph(char32_t code) {
  return (code >= 0x3400 && code <= 0x4DBF) || (code >= 0x4E00 && code <= 0x9FFF) ||
         (code >= 0xF900 && code <= 0xFAFF) || (code >= 0x20000 && code <= 0x2FA1F);
}

class bert_normalizer {
public:
  explicit bert_normalizer(const boost::json::value& step)
      : cleans_(tokenizer_json::flag(step, "clean_text", true)),
        parts_ideographs_(tokenizer_json::flag(step, "handle_chinese_chars", true)),
        lowers_(tokenizer_json::flag(step, "lowercase", true)),
        strips_accents_(tokenizer_json::flag(step, "strip_accents", lowers_)) {}

  std::string operator()(std::string_view given) const {
    const auto text =
        strips_accents_ ? in_normal_form(given, UTF8PROC_DECOMPOSE) : std::string(given);
    std::string normal;
    for (std::size_t at = 0; at < text.size();) {
      const auto code = static_cast<utf8proc_int32_t>(next_code_point(text, at));
      if (!drops(code)) {
        const std::string_view gap = parts_ideographs_ && is_ideograph(code) ? " " : "";
        normal += gap;
        append_code_point(normal, lowers_ ? utf8proc_tolower(code) : code);
        normal += gap;
      }
    }
    return normal;
  }

private:
  bool drops(utf8proc_int32_t code) const {
    switch (utf8proc_category(code)) {
    case UTF8PROC_CATEGORY_MN: return strips_accents_;
    case UTF8PROC_CATEGORY_CC: return cleans_ && code != '\t' && code != '\n' && code != '\r';
    case UTF8PROC_CATEGORY_CF:
    case UTF8PROC_CATEGORY_CO: return cleans_;
    default: return cleans_ && code == 0xFFFD;
    }
  }

  bool cleans_;
  bool parts_ideographs_;
  bool lowers_;
  bool strips_accents_;
};

std::function<std::string(std::string_view)> normalizing_step(const boost::json::value& step) {
  const auto type = tokenizer_json::text(step, "type");
  if (type == "BertNormalizer") {
    return bert_normalizer(step);
  }
  if (type == "Precompiled") {
    return [map = character_map(tokenizer_json::text(step, "precompiled_charsmap"))](
               std::string_view text) { return map.apply(text); };
  }
  if (type == "NFC" || type == "NFKC") {
    return [options = type == "NFKC" ? int{UTF8PROC_COMPAT} : 0](std::string_view text) {
      return in_normal_form(text, options | UTF8PROC_COMPOSE);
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
  invalid("the tokenizer's normalizer {} is not supported; BertNormalizer, NFC, NFKC, "
          "Precompiled, Prepend and Replace are",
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
