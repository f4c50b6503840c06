#include "core/prompt/prompt_parts.hpp"

#include "core/formats/blocks.hpp"
#include "core/formats/wrappers.hpp"
#include "core/ledger/ids.hpp"
#include "core/read/facts.hpp"
#include "core/recall/recall.hpp"
#include "core/write/messages.hpp"

#include <set>

namespace memactor::detail {

std::string own_block(const reader& bank, std::string_view tag, std::string_view body) {
  return wrap(tag, fmt::format(R"(bank="{}")", bank_id_text(bank.state().id)), body);
}

std::vector<seq_t> facts_about(const reader& bank, std::span<const std::string> subjects) {
  std::vector<seq_t> seqs;
  std::set<std::string_view> seen;
  for (const auto& subject : subjects) {
    if (!seen.insert(subject).second) {
      continue;
    }
    for (const auto& each : list_facts(bank, {.subject = subject}).facts) {
      seqs.push_back(parse_item_id(each.id).seq);
    }
  }
  return seqs;
}

std::vector<seq_t> recalled_for(const reader& bank, const std::string& query, std::uint64_t count) {
  std::vector<seq_t> seqs;
  if (!query.empty()) {
    for (const auto& hit : recall_items(std::span(&bank, 1), {.query = query, .k = count}).hits) {
      seqs.push_back(static_cast<seq_t>(hit.item.seq));
    }
  }
  return seqs;
}

void append_text(message& parsed, const std::string& text) {
  if (text.empty()) {
    return;
  }
  parsed.edited = true;
  // Content that was one string stays one string.
  if (parsed.parts.size() == 1 && parsed.parts[0].kind == part_kind::text &&
      parsed.parts[0].raw.is_null()) {
    parsed.parts[0].text += "\n\n" + text;
  } else {
    parsed.parts.push_back({.text = text});
  }
}

void join_messages(const sourced_message& earlier, sourced_message& later) {
  auto text = text_of(earlier.parsed);
  auto& parts = later.parsed.parts;
  if (!parts.empty() && parts.front().kind == part_kind::text && can_shorten(parts.front())) {
    set_text(later.parsed, parts.front(), text + "\n\n" + parts.front().text);
  } else {
    parts.insert(parts.begin(), {.text = std::move(text)});
    later.parsed.edited = true;
  }
  later.sources.insert(later.sources.begin(), earlier.sources.begin(), earlier.sources.end());
}

std::optional<message> turn_message(const reader& bank, seq_t seq) {
  const auto& turn = bank.state().at(seq);
  if (turn.type == record_type::message && bank.shows(seq)) {
    const auto full = bank.load(seq);
    if (!full) {
      return std::nullopt;
    }
    auto parsed = parse_stored(bank.state(), *full);
    parsed.counted = bank.counts_like(full->body.value()) ? full->body.value().tokens : 0;
    return parsed;
  }
  const auto shown = bank.read(seq);
  // The place of a result is kept by the placeholder that its call gets.
  if (!shown || message_traits::of(turn).role == message_role::tool) {
    return std::nullopt;
  }
  return text_message(message_role::user, labelled(*shown, shown->content.text(), false));
}

std::vector<message> given_system(message_format format, const boost::json::value& system) {
  if (system == "") {
    return {};
  }
  return {parse_message(format, wrap_system(system))};
}

void place_system(message_format format, std::span<const message> system,
                  boost::json::array& messages, std::optional<boost::json::value>& apart) {
  if (!rules_of(format).system_apart) {
    for (const auto& each : system) {
      for (auto& rendered : render_message(format, each)) {
        messages.push_back(std::move(rendered));
      }
    }
  } else if (!system.empty()) {
    auto whole = system.front();
    for (const auto& more : system.subspan(1)) {
      append_text(whole, text_of(more));
    }
    if (whole.format == format) {
      drop_empty_parts(whole);
    }
    apart = render_system(format, whole);
  }
}

void over_budget(std::string_view what, std::uint64_t tokens, std::uint64_t budget) {
  fail(error_code::too_large, "{} take {} tokens, and the budget is {}", what, tokens, budget);
}

} // namespace memactor::detail
