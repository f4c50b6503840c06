#include "core/prompt/list_matcher.hpp"

#include "core/base/json.hpp"
#include "core/formats/likeness.hpp"
#include "core/prompt/own_blocks.hpp"
#include "core/prompt/resent.hpp"
#include "core/read/system_prompt.hpp"
#include "core/secrets/scanner.hpp"
#include "core/write/messages.hpp"

namespace memactor::detail {

namespace {

/// A client still holds the secret that was masked when its message was stored.
message as_masked_as(const message& stored, message sent, const config& settings) {
  if (write_json(stored.original).find(mask_opening) == std::string::npos) {
    return sent;
  }
  secret_scanner::of(settings.secrets).mask(sent.original);
  return parse_message(sent.format, std::move(sent.original));
}

} // namespace

sent_list::sent_list(message_format format, const boost::json::array& given, std::size_t first)
    : format_(format), given_(given), first_(first) {
  fingerprints_.reserve(given.size() - first);
  for (auto index = first; index < given.size(); ++index) {
    fingerprints_.push_back(fingerprint_of(given[index]));
  }
}

message sent_list::operator[](std::size_t index) const {
  return parse_given(format_, given_, first_ + index);
}

bool sent_list::is_answered(std::size_t index) const {
  if (!last_answer_) {
    auto place = size();
    while (place > 0 && (*this)[place - 1].role != message_role::assistant) {
      --place;
    }
    last_answer_ = place;
  }
  return index + 1 < *last_answer_;
}

aligned_stretch list_matcher::along(slot_sequence slots, std::size_t start) const {
  aligned_stretch stretch{start};
  bool has_own_turn = false;
  // The stretch as it stood before the places that are gone, which only the next turn confirms.
  std::optional<aligned_stretch> unconfirmed;
  for (auto slot = slots.next(); slot; slot = slots.next()) {
    const bool more = stretch.end < list_.size();
    if (is_gone(*slot)) {
      if (more && fills(*slot, slots, stretch.end)) {
        if (!unconfirmed && slot->turn != 0 &&
            !bank_.state().at(slot->turn).stands_at(bank_.now())) {
          unconfirmed = {stretch.end, stretch.matched, slot->turn};
        }
        stretch.matched += shows_its_origin(*slot, stretch.end) ? 1 : 0;
        stretch.ends_on_gone = true;
        ++stretch.end;
      }
      continue;
    }
    if (more && matches(*slot, stretch.end)) {
      has_own_turn = has_own_turn || (slot->turn != 0 && !is_anothers(slot->turn));
      ++stretch.matched;
      ++stretch.end;
      stretch.last_matched = slot->turn;
      stretch.ends_on_gone = false;
      unconfirmed.reset();
      continue;
    }
    if (unconfirmed && slot->turn != 0 && comes_later(*slot, stretch.end)) {
      return *unconfirmed;
    }
    // A client may leave out the runtime's own messages, items of thinking, and others' turns.
    bool may_be_left_out = slot->turn == 0;
    if (slot->turn != 0) {
      const auto traits = message_traits::of(bank_.state().at(slot->turn));
      const bool is_thinking = traits.reasons && traits.format == message_format::openai_responses;
      may_be_left_out =
          (more && is_thinking && list_[stretch.end].role == message_role::assistant &&
           !list_[stretch.end].has(part_kind::reasoning)) ||
          (is_lenient_ && has_own_turn && is_anothers(slot->turn));
    }
    if (stretch.matched == 0 || !may_be_left_out) {
      stretch.first_left = slot->turn;
      break;
    }
  }
  return stretch;
}

bool list_matcher::matches(const prompt_slot& slot, std::size_t index) const {
  const auto fingerprint = list_.fingerprint(index);
  const auto& state = bank_.state();
  if (slot.check != 0) {
    if (slot.check == slot_check(bank_, fingerprint, slot.sources, cache_)) {
      return true;
    }
    // The slot may hold more than its turn, so the turn alone will not do.
    auto sent = list_[index];
    if (slot.check == slot_check(bank_, bare_fingerprint(sent, state.id), slot.sources, cache_)) {
      return true;
    }
    const auto stored = slot.sources.size() == 1 ? stored_turn(slot.turn) : std::nullopt;
    return stored && is_same_message(*stored, as_masked_as(*stored, list_[index], bank_.settings()),
                                     may_be_blanked(index));
  }
  if (is_version_of(state, slot.turn, fingerprint)) {
    return true;
  }
  auto sent = list_[index];
  const bool same_role = message_traits::of(state.at(slot.turn)).role == sent.role;
  if (same_role && !state.at(slot.turn).blank && has_erased_text(state, slot.turn)) {
    return true;
  }
  const auto stored = same_role ? stored_turn(slot.turn) : std::nullopt;
  if (stored) {
    sent = as_masked_as(*stored, std::move(sent), bank_.settings());
  }
  if (!stored || stored->format == sent.format) {
    return stored && is_same_message(*stored, sent, may_be_blanked(index));
  }
  // The history may have been read in another format.
  const auto converted = render_message(sent.format, *stored);
  if (converted.empty()) {
    return false;
  }
  const auto as_read = parse_message(sent.format, converted.front());
  return text_of(as_read) == text_of(sent) && have_same_attachments(as_read, sent);
}

bool list_matcher::is_redecorated(seq_t turn, std::size_t index) const {
  if (index + 1 >= list_.size() || list_[index + 1].role != message_role::assistant) {
    return false;
  }
  const auto stored = stored_turn(turn);
  return stored && differ_by_decoration(*stored, list_[index]);
}

bool list_matcher::is_gone(const prompt_slot& slot) const {
  const auto hidden = [&](seq_t seq) {
    return !bank_.state().at(seq).stands_at(bank_.now()) ||
           !bank_.rights().cleared_for(bank_.state().at(seq));
  };
  return (slot.turn != 0 && hidden(slot.turn)) || std::ranges::any_of(slot.sources, hidden);
}

bool list_matcher::is_anothers(seq_t turn) const {
  return bank_.state().at(turn).stands_at(bank_.now()) &&
         !is_written_by(bank_.state(), turn, agent_);
}

std::optional<message> list_matcher::stored_turn(seq_t turn) const {
  const bool is_message = bank_.shows(turn) && bank_.state().at(turn).type == record_type::message;
  const auto full = is_message ? bank_.load(turn) : nullptr;
  return full ? std::optional(parse_stored(bank_.state(), *full)) : std::nullopt;
}

/// What a gone slot held can no longer be checked, but a block of the runtime's shows where a
/// message is from, and so does a turn that was joined to it and still stands.
bool list_matcher::shows_its_origin(const prompt_slot& gone, std::size_t index) const {
  if (gone.check == 0) {
    return false;
  }
  const auto sent = list_[index];
  if (holds_own_block(sent, bank_.state().id)) {
    return true;
  }
  const auto text = text_of(sent);
  return std::ranges::any_of(gone.sources, [&](seq_t source) {
    const auto stored = stored_turn(source);
    const auto words = stored ? text_of(*stored) : "";
    return !words.empty() && words.size() < text.size() && text.find(words) != std::string::npos;
  });
}

/// Whether the client has put new messages before this turn.
bool list_matcher::comes_later(const prompt_slot& slot, std::size_t index) const {
  constexpr std::size_t max_inserted = 32;
  for (auto later = index + 1; later < list_.size() && later <= index + max_inserted; ++later) {
    if (is_version_of(bank_.state(), slot.turn, list_.fingerprint(later))) {
      return true;
    }
  }
  return false;
}

/// Whether the list has a message at a place that is gone, or leaves the place out.
bool list_matcher::fills(const prompt_slot& gone, slot_sequence rest, std::size_t index) const {
  if (gone.check == 0) {
    const auto& turn = bank_.state().at(gone.turn);
    // A place on an abandoned branch is no place at all.
    if (turn.marks.superseded || message_traits::of(turn).role != list_[index].role) {
      return false;
    }
  }
  std::size_t run = 1;
  auto next = rest.next();
  for (; next && is_gone(*next) && run < list_.size(); next = rest.next()) {
    ++run;
  }
  return !next || is_gone(*next) || !matches(*next, index) ||
         (index + run < list_.size() && matches(*next, index + run));
}

} // namespace memactor::detail
