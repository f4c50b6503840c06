#include "core/context/blocks.hpp"

#include "core/context/pieces.hpp"
#include "core/formats/wrappers.hpp"
#include "core/ledger/ids.hpp"
#include "core/summary/plan.hpp"

namespace memactor::detail {

prompt_block block_maker::of_unit(const turn_unit& unit, std::uint64_t max_result,
                                  std::optional<std::uint64_t> max_text) const {
  const auto& counter = session_.settings().tokens;
  std::vector<sourced_message> messages;
  for (const auto seq : unit.turns) {
    auto parsed = turn_message(session_, seq);
    if (!parsed) {
      continue;
    }
    const auto id = item_id(session_.state().id, seq);
    if (!unit.pinned) {
      preview_parts(*parsed, part_kind::result, max_result, id, counter);
    }
    if (max_text) {
      preview_parts(*parsed, part_kind::text, *max_text, id, counter);
      preview_parts(*parsed, part_kind::call, *max_text, id, counter);
    }
    adapt(seq, messages.emplace_back(sourced_message{*std::move(parsed), {seq}}));
  }
  pair_calls(format_, messages);
  return priced(std::move(messages));
}

void block_maker::adapt(seq_t seq, sourced_message& turn) const {
  auto& parsed = turn.parsed;
  const auto& known = session_.state().at(seq);
  const auto& settings = session_.settings();
  if (parsed.format != format_ ||
      (format_ == message_format::anthropic && seq < memo_.cut.thinking_from)) {
    parsed.edited =
        std::erase_if(parsed.parts,
                      [](const part& each) { return each.kind == part_kind::reasoning; }) > 0 ||
        parsed.edited;
  }
  if (seq < memo_.cut.shortened_before && known.trust != trust_level::verified &&
      !known.marks.pinned) {
    for (auto& each : parsed.parts) {
      // A signed part has to go back as it came.
      if (each.kind == part_kind::text && !each.edited &&
          value_at(each.raw, "thoughtSignature") == nullptr) {
        auto shorter = shorten_text(each.text, settings.compaction.shorten_ratio, settings);
        each.edited = shorter != std::exchange(each.text, shorter);
        parsed.edited = parsed.edited || each.edited;
      }
    }
  }
  if (const auto added = std::ranges::find(memo_.additions, seq, &prompt_addition::turn);
      added != memo_.additions.end()) {
    append_text(parsed, additions_text(bank_, added->items));
    std::ranges::copy_if(added->items, std::back_inserter(turn.sources),
                         [&](seq_t item) { return bank_.shows(item); });
  }
}

prompt_block block_maker::of_summary(const summary_block& summary) const {
  const auto& state = session_.state();
  if (summary.visible_beneath.empty()) {
    const auto full = session_.load(summary.seq);
    return full ? of_text(wrapped_summary(item_id(state.id, summary.seq), full->head.trust,
                                          full->body.value().text),
                          {summary.seq})
                : prompt_block{};
  }
  // The text is made anew, from nothing that the reader may not see.
  constexpr std::size_t max_sources = 256;
  constexpr std::uint64_t anew_tokens = 200;
  auto trust = trust_level::inferred;
  std::vector<passage> passages;
  std::vector<seq_t> sources;
  std::uint64_t source_tokens = 0;
  for (const auto seq : std::span(summary.visible_beneath)
                            .last(std::min(max_sources, summary.visible_beneath.size()))) {
    if (const auto full = session_.load(seq)) {
      passages.push_back(passage_of(state, *full));
      sources.push_back(seq);
      source_tokens += state.at(seq).tokens;
      trust = std::min(trust, full->head.trust);
    }
  }
  const auto size =
      std::min({source_tokens * 2, anew_tokens, std::uint64_t{state.at(summary.seq).tokens} + 16});
  return of_text(wrapped_summary(bank_id_text(state.id), trust,
                                 extract_summary(passages, size, session_.settings())),
                 std::move(sources));
}

prompt_block block_maker::of_text(std::string text, std::vector<seq_t> sources) const {
  return priced({{text_message(message_role::user, std::move(text)), std::move(sources)}});
}

prompt_block block_maker::priced(std::vector<sourced_message> messages) const {
  prompt_block block{std::move(messages)};
  for (const auto& each : block.messages) {
    block.tokens += cost_of(format_, each.parsed, session_.settings().tokens);
  }
  return block;
}

} // namespace memactor::detail
