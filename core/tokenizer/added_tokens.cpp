#include "core/tokenizer/added_tokens.hpp"

#include "core/base/text.hpp"
#include "core/tokenizer/fields.hpp"

#include <utf8proc.h>

namespace memactor::detail {
namespace {

bool is_white_space(char32_t c) {
  constexpr char32_t next_line = 0x85;
  const auto category = utf8proc_category(static_cast<utf8proc_int32_t>(c));
  return is_blank(c) || c == next_line || category == UTF8PROC_CATEGORY_ZS ||
         category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
}

std::size_t after_white_space(std::string_view text, std::size_t at) {
  for (auto next = at; next < text.size() && is_white_space(next_code_point(text, next));) {
    at = next;
  }
  return at;
}

std::string_view without_final_white_space(std::string_view text) {
  while (!text.empty()) {
    const auto last = character_start(text, text.size() - 1);
    if (after_white_space(text, last) == last) {
      break;
    }
    text = text.substr(0, last);
  }
  return text;
}

} // namespace

added_tokens::added_tokens(const boost::json::value& file, const text_normalizer* normalizer) {
  if (tokenizer_json::field(file, "added_tokens").is_null()) {
    return;
  }
  for (const auto& token : tokenizer_json::list(file, "added_tokens")) {
    const auto content = tokenizer_json::text(token, "content");
    if (tokenizer_json::flag(token, "single_word")) {
      invalid("the tokenizer's added token {} is `single_word`, which is not supported",
              detail::quoted(content));
    }
    if (tokenizer_json::flag(token, "normalized") != (normalizer != nullptr)) {
      continue;
    }
    const auto sought = normalizer != nullptr ? normalizer->apply(content) : std::string(content);
    if (!sought.empty()) {
      lengths_[static_cast<unsigned char>(sought.front())].insert(sought.size());
      tokens_[sought] = {tokenizer_json::flag(token, "lstrip"),
                         tokenizer_json::flag(token, "rstrip")};
    }
  }
}

const added_tokens::token_map::value_type*
added_tokens::longest_at_start(std::string_view text) const {
  for (const auto length : lengths_[static_cast<unsigned char>(text.front())]) {
    if (const auto found = tokens_.find(text.substr(0, length)); found != tokens_.end()) {
      return &*found;
    }
  }
  return nullptr;
}

std::uint64_t added_tokens::count(std::string_view text,
                                  const std::function<void(std::string_view)>& visit) const {
  std::uint64_t found = 0;
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size();) {
    const auto* token = longest_at_start(text.substr(at));
    if (token == nullptr) {
      ++at;
      continue;
    }
    const auto before = text.substr(start, at - start);
    visit(token->second.left ? without_final_white_space(before) : before);
    ++found;
    at += token->first.size();
    at = token->second.right ? after_white_space(text, at) : at;
    start = at;
  }
  visit(text.substr(start));
  return found;
}

} // namespace memactor::detail
