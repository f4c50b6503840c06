#include "core/base/text.hpp"
#include "core/ledger/ids.hpp"
#include "core/read/listing.hpp"
#include "core/search/document.hpp"
#include "core/write/messages.hpp"

#include <re2/re2.h>

namespace memactor::detail {
namespace {

constexpr std::size_t max_pattern_bytes = 16U << 10U;
constexpr std::size_t snippet_margin_bytes = 60;
constexpr std::size_t max_shown_match_bytes = 200;

std::optional<std::string> find_snippet(const RE2& pattern, std::string_view text) {
  re2::StringPiece found;
  if (!pattern.Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, &found, 1)) {
    return std::nullopt;
  }
  const auto at = static_cast<std::size_t>(found.data() - text.data());
  const auto start = character_start(text, at - std::min(at, snippet_margin_bytes));
  const auto end = character_start(text, at + std::min(found.size(), max_shown_match_bytes) +
                                             snippet_margin_bytes);
  return fmt::format("{}{}{}", start > 0 ? "…" : "", text.substr(start, end - start),
                     end < text.size() ? "…" : "");
}

/// A message's text leaves its thinking out, so that summaries and recall never pass it on.
std::string thinking_of(const bank_state& state, const record& full) {
  std::string text;
  for (const auto& each : parse_stored(state, full).parts) {
    if (each.kind == part_kind::reasoning) {
      text += text.empty() ? "" : "\n";
      text += each.text;
    }
  }
  return text;
}

} // namespace

grep_reply grep_items(const reader& bank, const grep_request& request) {
  if (request.pattern.empty()) {
    invalid("{} must not be empty", field_name{"pattern"});
  }
  if (request.pattern.size() > max_pattern_bytes) {
    fail(error_code::too_large, "{} holds {} bytes; the limit is {}", field_name{"pattern"},
         request.pattern.size(), max_pattern_bytes);
  }
  RE2::Options options(RE2::Quiet);
  options.set_literal(!request.regex);
  options.set_case_sensitive(request.case_sensitive);
  const RE2 pattern(request.pattern, options);
  if (!pattern.ok()) {
    invalid("{} is not a valid RE2 expression: {}", field_name{"pattern"}, quoted(pattern.error()));
  }
  grep_reply reply;
  record_ptr full;
  std::optional<std::string> snippet;
  const auto matches = [&](seq_t seq) {
    full = bank.shows(seq) ? bank.load(seq) : nullptr;
    snippet = full ? find_snippet(pattern, full->body.value().text) : std::nullopt;
    // An object's text escapes its values, which a literal pattern does not.
    if (full && !snippet && full->body.value().text_is_object) {
      snippet = find_snippet(pattern, searchable_text(full->body.value()));
    }
    if (full && !snippet && message_traits::of(bank.state().at(seq)).reasons) {
      snippet = find_snippet(pattern, thinking_of(bank.state(), *full));
    }
    return snippet.has_value();
  };
  reply.cursor = walk_page(bank, request.page, list_order::oldest, matches, [&](seq_t seq) {
    auto& hit = reply.hits.emplace_back(grep_hit{bank.to_item(*full), snippet.value(), {}});
    const auto& state = bank.state();
    const auto cover = state.at(seq).covered_by;
    if (cover != 0 && state.at(cover).type == record_type::summary &&
        bank.rights().cleared_for(state.at(cover))) {
      hit.summary = item_id(state.id, cover);
    }
    return std::optional(full->head.payload_size);
  });
  return reply;
}

} // namespace memactor::detail
