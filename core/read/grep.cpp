#include "core/ledger/ids.hpp"
#include "core/read/listing.hpp"
#include "core/read/text_pattern.hpp"

namespace memactor::detail {

grep_reply grep_items(const reader& bank, const grep_request& request) {
  const text_pattern pattern(request.pattern, {request.regex, request.case_sensitive});
  grep_reply reply;
  record_ptr full;
  std::optional<std::string> snippet;
  const auto matches = [&](seq_t seq) {
    full = bank.shows(seq) ? bank.load(seq) : nullptr;
    snippet = full ? pattern.snippet_in(bank.state(), *full) : std::nullopt;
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
