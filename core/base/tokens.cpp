#include "core/base/text.hpp"

#include <memactor/tokens.hpp>

namespace memactor {
namespace {

using namespace detail;

// Costs are in tenths of a token, so that the sum is exact.
constexpr std::uint64_t one_token = 10;

std::uint64_t pieces(std::size_t length, std::size_t per_token) {
  return (length + per_token - 1) / per_token * one_token;
}

bool is_newline(char32_t c) { return c == '\n' || c == '\r'; }
bool is_space(char32_t c) { return c == ' ' || c == '\t'; }
bool is_punctuation(char32_t c) {
  return c < 0x80 && !is_alnum(c) && !is_newline(c) && !is_space(c);
}

template <class Test>
std::size_t skip(std::string_view text, std::size_t& at, Test test) {
  const auto start = at;
  while (at < text.size() && test(static_cast<unsigned char>(text[at]))) {
    ++at;
  }
  return at - start;
}

std::uint64_t next_run(std::string_view text, std::size_t& at) {
  const auto first = static_cast<unsigned char>(text[at]);
  if (is_letter(first)) {
    // Letters glued to a letter or digit belong to an identifier, which splits far more finely.
    const bool glued = at > 0 && is_alnum(text[at - 1]);
    auto length = skip(text, at, is_upper);
    if (length <= 1) {
      length += skip(text, at, is_lower);
    }
    return pieces(length, glued ? 2 : 6);
  }
  if (is_digit(first)) {
    return pieces(skip(text, at, is_digit), 3);
  }
  if (is_newline(first)) {
    return pieces(skip(text, at, is_newline), 2);
  }
  if (is_space(first)) {
    const auto length = skip(text, at, is_space);
    const bool joins_next_word = length == 1 && at < text.size() && !is_digit(text[at]);
    return joins_next_word ? 0 : pieces(length, 16);
  }
  if (first < 0x80) {
    return pieces(skip(text, at, is_punctuation), 2);
  }
  const auto code_point = next_code_point(text, at);
  if (code_point < 0x500) {
    return 7;
  }
  return code_point < 0x10000 ? 15 : 30;
}

} // namespace

std::uint64_t estimate_tokens(std::string_view text) {
  std::uint64_t tenths = 0;
  for (std::size_t at = 0; at < text.size();) {
    tenths += next_run(text, at);
  }
  // A quarter more covers the texts on which the runs alone fall short of OpenAI's tokenizers.
  return (tenths * 5 + 39) / 40;
}

} // namespace memactor
