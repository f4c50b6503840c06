#include "core/prompt/blocks.hpp"

#include "core/formats/ai_sdk.hpp"
#include "core/formats/blocks.hpp"
#include "core/formats/wrappers.hpp"
#include "core/ledger/ids.hpp"
#include "core/prompt/previews.hpp"
#include "core/prompt/prompt_parts.hpp"
#include "core/read/system_prompt.hpp"
#include "core/summary/extract.hpp"
#include "core/write/messages.hpp"

namespace memactor::detail {
namespace {

/// A result that must be cut below this has no room for its images either.
constexpr std::uint64_t min_tokens_for_attachments = 50;

/// What a key of the prompt cache is for.
enum class cached_kind : std::uint8_t { unit, words, summary, stored_summary, system, join };

byte_writer start_key(cached_kind kind, bank_id bank, message_format format) {
  constexpr std::size_t usual_key_bytes = 64;
  byte_writer key;
  key.reserve(usual_key_bytes);
  key.fixed(kind);
  key.fixed(bank);
  key.fixed(format);
  return key;
}

priced_unit without_place(prompt_block block) { return {std::move(block.messages), block.tokens}; }

} // namespace

std::optional<message> block_maker::load(seq_t seq) const {
  auto parsed = turn_message(session_, seq);
  const bool usurps_system = parsed && parsed->role == message_role::system &&
                             !is_written_by(session_.state(), seq, request_.call.agent) &&
                             session_.state().at(seq).trust < least_system_trust(session_.rights());
  if (auto shown = usurps_system ? session_.read(seq) : std::nullopt) {
    // It is labelled with its source, and not with the role that it claims.
    shown->message.reset();
    return text_message(message_role::user, labelled(*shown, shown->content.text(), false));
  }
  return usurps_system ? std::nullopt : parsed;
}

prompt_block block_maker::of_unit(const turn_unit& unit, const unit_limits& limits) const {
  auto key = cache_key(unit, limits);
  if (!key) {
    return make_unit(unit, limits);
  }
  const auto& kept =
      cache_.unit(*std::move(key), [&] { return without_place(make_unit(unit, limits)); });
  return {
      .messages = kept.messages, .tokens = kept.tokens, .turns = unit.turns, .pinned = unit.pinned};
}

std::optional<std::string> block_maker::cache_key(const turn_unit& unit,
                                                  const unit_limits& limits) const {
  const auto& cut = record_.cut;
  auto key = start_key(cached_kind::unit, session_.state().id, format_);
  for (const auto limit : {limits.max_result, limits.max_text, limits.max_question}) {
    key.number(limit);
  }
  key.fixed(std::array{limits.masked, unit.pinned});
  for (const auto seq : unit.turns) {
    const auto& turn = session_.state().at(seq);
    const bool has_additions =
        std::ranges::count(record_.additions, seq, &prompt_addition::turn) != 0;
    if (turn.type != record_type::message || !session_.shows(seq) || has_additions ||
        message_traits::of(turn).role == message_role::system) {
      return std::nullopt;
    }
    key.number(seq);
    key.fixed(std::array<bool, 5>{seq == anchor_, turn.marks.pinned, seq < cut.attachments_from,
                                  seq < cut.thinking_from, seq < cut.shortened_before});
  }
  return key.take();
}

prompt_block block_maker::make_unit(const turn_unit& unit, const unit_limits& limits) const {
  const auto& counter = session_.settings().tokens;
  std::vector<sourced_message> messages;
  for (const auto seq : unit.turns) {
    if (auto parsed = load(seq)) {
      messages.push_back({*std::move(parsed), {seq}});
    }
  }
  if (limits.masked && !unit.pinned) {
    mask_unit(messages, session_.state().id);
  }
  for (auto& turn : messages) {
    const auto seq = turn.sources.front();
    const auto max_text =
        turn.parsed.role == message_role::assistant ? limits.max_text : limits.max_question;
    const bool is_small =
        turn.parsed.counted != 0 && turn.parsed.counted <= std::min(limits.max_result, max_text);
    if (!unit.pinned && !is_small) {
      const auto id = item_id(session_.state().id, seq);
      preview_parts(turn.parsed, part_kind::result, limits.max_result, id, counter);
      preview_parts(turn.parsed, part_kind::text, max_text, id, counter);
      preview_parts(turn.parsed, part_kind::call, max_text, id, counter);
    }
    const bool loses_attachments =
        seq < record_.cut.attachments_from ||
        (turn.parsed.role == message_role::tool && limits.max_result < min_tokens_for_attachments);
    if (loses_attachments && !unit.pinned && seq != anchor_) {
      for (auto& each : turn.parsed.parts) {
        drop_attachments(turn.parsed, each, attachment_notice(item_id(session_.state().id, seq)));
      }
    }
    adapt(seq, turn);
  }
  const auto allowance = pair_calls(format_, messages);
  auto block = priced(std::move(messages), unit.turns);
  block.tokens += allowance;
  block.pinned = unit.pinned;
  return block;
}

prompt_block block_maker::of_word(const kept_word& word) const {
  auto parsed = session_.shows(word.turn) ? load(word.turn) : std::nullopt;
  if (!parsed || !parsed->has(part_kind::text)) {
    return {};
  }
  const auto id = item_id(session_.state().id, word.turn);
  if (!std::ranges::all_of(parsed->parts,
                           [](const part& each) { return each.kind == part_kind::text; })) {
    const bool has_attachments = parsed->has(part_kind::image) || parsed->has(part_kind::file);
    std::erase_if(parsed->parts, [](const part& each) { return each.kind != part_kind::text; });
    parsed = text_message(message_role::user, text_of(*parsed));
    if (has_attachments) {
      append_text(*parsed, attachment_notice(id));
    }
  }
  if (word.max_tokens != 0) {
    preview_parts(*parsed, part_kind::text, word.max_tokens, id, session_.settings().tokens);
  }
  std::vector<sourced_message> messages;
  messages.push_back({*std::move(parsed), {word.turn}});
  auto block = priced(std::move(messages), {word.turn});
  block.lifted = true;
  return block;
}

prompt_block block_maker::of_words(std::span<const kept_word> words) const {
  auto key = start_key(cached_kind::words, session_.state().id, format_);
  for (const auto& word : words) {
    key.number(word.turn);
    key.number(word.max_tokens);
  }
  const auto& kept = cache_.unit(key.take(), [&] { return make_words(words); });
  prompt_block block{.messages = kept.messages, .tokens = kept.tokens, .lifted = true};
  for (const auto& each : block.messages) {
    block.turns.insert(block.turns.end(), each->sources.begin(), each->sources.end());
  }
  return block;
}

priced_unit block_maker::make_words(std::span<const kept_word> words) const {
  priced_unit made;
  for (const auto& word : words) {
    auto block = of_word(word);
    made.tokens += block.tokens;
    for (auto& each : block.messages) {
      // Where the wire does not join a role's messages, they must be one by then.
      if (!made.messages.empty() && !rules_of(format_).joins_roles) {
        join_messages(*made.messages.back(), each.edit());
        made.messages.pop_back();
      }
      made.messages.push_back(std::move(each));
    }
  }
  return made;
}

void block_maker::adapt(seq_t seq, sourced_message& turn) const {
  auto& parsed = turn.parsed;
  const auto& known = session_.state().at(seq);
  const auto& settings = session_.settings();
  if (parsed.format != format_ ||
      (rules_of(format_).signs_prefix && seq < record_.cut.thinking_from)) {
    const auto dropped = std::erase_if(parsed.parts, [&](const part& each) {
      const bool stays_valid = parsed.format == format_ && is_reasoning_that_travels(each);
      return each.kind == part_kind::reasoning && !stays_valid;
    });
    parsed.edited = parsed.edited || dropped > 0;
  }
  if (seq < record_.cut.shortened_before && seq != anchor_ &&
      known.trust != trust_level::verified && !known.marks.pinned) {
    for (auto& each : parsed.parts) {
      if (each.kind != part_kind::text || !can_shorten(each) || each.text.starts_with("<preview")) {
        continue;
      }
      const auto shorter = shorten_text(each.text, settings.compaction.shorten_ratio, settings);
      if (shorter != each.text) {
        set_text(parsed, each, shorter);
      }
    }
  }
  if (const auto added = std::ranges::find(record_.additions, seq, &prompt_addition::turn);
      added != record_.additions.end()) {
    append_text(parsed, additions_text(additions_, added->items));
    for (const auto& item : added->items) {
      if (item.address.bank == session_.state().id && additions_.reader_of(item) != nullptr) {
        turn.sources.push_back(item.address.seq);
      }
    }
  }
}

prompt_block block_maker::of_text(std::string text, std::vector<seq_t> sources) const {
  std::vector<sourced_message> messages;
  messages.push_back({text_message(message_role::user, std::move(text)), std::move(sources)});
  return priced(std::move(messages), {});
}

prompt_block block_maker::of_summary(std::string text, std::vector<seq_t> sources) const {
  auto key = start_key(cached_kind::summary, session_.state().id, format_);
  key.array(sources);
  key.fixed(quick_hash(text));
  const auto& kept = cache_.unit(
      key.take(), [&] { return without_place(of_text(std::move(text), std::move(sources))); });
  return {.messages = kept.messages, .tokens = kept.tokens};
}

prompt_block block_maker::of_stored_summary(seq_t seq) const {
  const auto& state = session_.state();
  auto key = start_key(cached_kind::stored_summary, state.id, format_);
  key.number(seq);
  const auto& kept = cache_.unit(key.take(), [&] {
    const auto full = session_.load(seq);
    auto text = wrapped_summary(item_id(state.id, seq), state.at(seq).trust,
                                full ? full->body.value().text : "");
    return without_place(of_text(std::move(text), {seq}));
  });
  return {.messages = kept.messages, .tokens = kept.tokens};
}

std::optional<message> block_maker::system_message(seq_t seq) const {
  if (!session_.shows(seq)) {
    return turn_message(session_, seq);
  }
  auto key = start_key(cached_kind::system, session_.state().id, format_);
  key.number(seq);
  const auto& kept = cache_.unit(key.take(), [&] {
    priced_unit made;
    if (auto parsed = turn_message(session_, seq)) {
      made.messages.emplace_back(sourced_message{*std::move(parsed), {seq}});
    }
    return made;
  });
  return kept.messages.empty() ? std::nullopt : std::optional(kept.messages.front()->parsed);
}

shared_message block_maker::joined(std::span<const shared_message> messages) const {
  auto key = start_key(cached_kind::join, session_.state().id, format_);
  for (const auto& each : messages) {
    key.array(each->sources);
    for (const auto& form : each.rendered(format_).forms) {
      key.fixed(form->text_hash());
    }
  }
  const auto join = [&] {
    auto all = messages.front();
    for (auto next : messages.subspan(1)) {
      join_messages(*all, next.edit());
      all = std::move(next);
    }
    return priced_unit{{std::move(all)}};
  };
  return cache_.unit(key.take(), join).messages.front();
}

prompt_block block_maker::priced(std::vector<sourced_message> messages, seq_list turns) const {
  prompt_block block{share(std::move(messages)), 0, std::move(turns)};
  for (const auto& each : block.messages) {
    block.tokens += cost_of(format_, each->parsed, session_.settings().tokens);
  }
  return block;
}

} // namespace memactor::detail
