#include "core/tokenizer/pattern.hpp"

#include "core/base/text.hpp"
#include "core/tokenizer/fields.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>

namespace memactor::detail {

split_pattern::split_pattern(std::string_view expression, std::uint32_t options) {
  if (expression.empty()) {
    invalid("the tokenizer has an empty pattern");
  }
  int problem = 0;
  PCRE2_SIZE place = 0;
  code_.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(expression.data()), expression.size(),
                            options | PCRE2_UTF, &problem, &place, nullptr),
              pcre2_code_free);
  if (!code_) {
    std::array<PCRE2_UCHAR, 256> cause{};
    pcre2_get_error_message(problem, cause.data(), cause.size());
    invalid("the tokenizer's pattern {} is not valid: {}", detail::quoted(expression),
            reinterpret_cast<const char*>(cause.data()));
  }
  // Where this fails, matching is slower and no different.
  pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE);
}

split_pattern split_pattern::regex(std::string_view expression) {
  return {expression, PCRE2_UCP | PCRE2_MULTILINE | PCRE2_NEVER_BACKSLASH_C};
}

split_pattern split_pattern::literal(std::string_view text) { return {text, PCRE2_LITERAL}; }

split_pattern split_pattern::described_by(const boost::json::value& description) {
  return tokenizer_json::field(description, "String").is_null()
             ? regex(tokenizer_json::text(description, "Regex"))
             : literal(tokenizer_json::text(description, "String"));
}

void split_pattern::cut(std::string_view text, const visitor& visit) const {
  const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  if (!match) {
    throw std::bad_alloc();
  }
  const auto* bounds = pcre2_get_ovector_pointer(match.get());
  // PCRE2's own check would read all the rest of the text for each match.
  constexpr auto options = PCRE2_NO_UTF_CHECK | PCRE2_NOTEMPTY;
  std::size_t at = 0;
  // A search that hits one of PCRE2's limits counts as no match, so counting never fails.
  while (at < text.size() && pcre2_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(text.data()),
                                         text.size(), at, options, match.get(), nullptr) >= 0) {
    if (bounds[0] > at) {
      visit(text.substr(at, bounds[0] - at), false);
    }
    visit(text.substr(bounds[0], bounds[1] - bounds[0]), true);
    at = bounds[1];
  }
  if (at < text.size()) {
    visit(text.substr(at), false);
  }
}

} // namespace memactor::detail
