#include "core/context/pieces.hpp"

#include "core/formats/wrappers.hpp"
#include "core/ledger/ids.hpp"
#include "core/read/facts.hpp"
#include "core/recall/recall.hpp"
#include "core/summary/extract.hpp"
#include "core/write/messages.hpp"

#include <memactor/json.hpp>

#include <set>

namespace memactor::detail {

std::string own_block(const reader& bank, std::string_view tag, std::string_view body) {
  return wrap(tag, fmt::format(R"(bank="{}")", bank_id_text(bank.state().id)), body);
}

std::string additions_text(const reader& bank, std::span<const seq_t> seqs) {
  std::string lines;
  std::string recalled;
  for (const auto seq : seqs) {
    const auto shown = bank.shows(seq) ? bank.read(seq) : std::nullopt;
    if (shown && shown->kind == item_kind::fact) {
      lines += (lines.empty() ? "" : "\n") + escape(shown->content.text());
    } else if (shown) {
      recalled += (recalled.empty() ? "" : "\n") + labelled(*shown, shown->content.text(), true);
    }
  }
  const auto first = lines.empty() ? "" : own_block(bank, "facts", lines);
  const auto second = recalled.empty() ? "" : own_block(bank, "memory", recalled);
  return first + (first.empty() || second.empty() ? "" : "\n\n") + second;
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

void preview_parts(message& parsed, part_kind kind, std::uint64_t max_tokens, std::string_view id,
                   const token_counter& counter) {
  constexpr std::uint64_t max_preview_tokens = 500;
  for (auto& each : parsed.parts) {
    if (each.kind != kind || each.text.size() <= max_tokens / 3 ||
        fitting_prefix(each.text, max_tokens, counter) == each.text.size()) {
      continue;
    }
    const auto start = std::string_view(each.text).substr(
        0, fitting_prefix(each.text, std::min(max_tokens / 3, max_preview_tokens), counter));
    auto preview =
        wrap("preview", fmt::format(R"(id="{}" bytes="{}")", id, each.text.size()), escape(start));
    if (kind == part_kind::call) {
      preview = write_json(boost::json::object{{"shortened", preview}});
    }
    if (preview.size() < each.text.size()) {
      each.text = std::move(preview);
      each.edited = parsed.edited = true;
    }
  }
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

void place_system(message_format format, std::span<const message> system,
                  boost::json::array& messages, std::optional<boost::json::value>& apart) {
  if (!takes_system_apart(format)) {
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
    apart = render_system(format, whole);
  }
}

void over_budget(std::string_view what, std::uint64_t tokens, std::uint64_t budget) {
  fail(error_code::too_large, "{} take {} tokens, and the budget is {}", what, tokens, budget);
}

} // namespace memactor::detail
