#include "core/context/align.hpp"

#include "core/context/memo.hpp"
#include "core/context/own_blocks.hpp"
#include "core/ledger/ids.hpp"
#include "core/ledger/lineage.hpp"
#include "core/read/system_prompt.hpp"

namespace memactor::detail {
namespace {

/// The older prompts are tried only if the newest explain the list badly.
constexpr std::array<std::size_t, 2> prompts_tried{4, 256};

/// A caller's list from some place on. Most of it is known already, and needs only its
/// fingerprints, so a message is parsed when it is looked at.
class sent_list {
public:
  sent_list(message_format format, const boost::json::array& given, std::size_t first)
      : format_(format), given_(given), first_(first) {}

  message_format format() const { return format_; }
  std::size_t size() const { return given_.size() - first_; }
  bool empty() const { return size() == 0; }
  std::uint64_t fingerprint(std::size_t index) const {
    return fingerprint_of(given_[first_ + index]);
  }
  message operator[](std::size_t index) const {
    return parse_given(format_, given_, first_ + index);
  }

private:
  message_format format_;
  const boost::json::array& given_;
  std::size_t first_;
};

struct aligned_stretch {
  std::size_t length = 0;
  /// Whether any message really matched, and did not just fall on a place that is gone.
  bool anchored = false;
  /// The first turn that the list does not have. 0 if it has them all.
  seq_t first_left = 0;
};

class aligner {
public:
  aligner(const reader& bank, const sent_list& list) : bank_(bank), list_(list) {
    for (std::size_t index = 0; index < list.size(); ++index) {
      fingerprints_.push_back(list.fingerprint(index));
    }
  }

  aligned_stretch along(const prompt_memo& memo) const {
    aligned_stretch stretch;
    slot_sequence slots(bank_, memo);
    for (auto slot = slots.next(); slot; slot = slots.next()) {
      const bool more = stretch.length < list_.size();
      if (more && !is_gone(*slot) && matches(*slot, stretch.length)) {
        stretch.anchored = true;
        ++stretch.length;
      } else if (is_gone(*slot)) {
        if (more && fills(*slot, slots, stretch.length)) {
          // What it held can no longer be checked, but the runtime's own block shows where it is
          // from.
          stretch.anchored =
              stretch.anchored ||
              (slot->check != 0 && holds_own_block(list_[stretch.length], bank_.state().id));
          ++stretch.length;
        }
      } else if (slot->turn != 0 || !stretch.anchored) {
        stretch.first_left = slot->turn;
        break;
      }
    }
    return stretch;
  }

private:
  bool is_gone(const prompt_slot& slot) const {
    const auto hidden = [&](seq_t seq) {
      return !bank_.state().at(seq).stands_at(bank_.now()) ||
             !bank_.rights().cleared_for(bank_.state().at(seq));
    };
    return (slot.turn != 0 && hidden(slot.turn)) || std::ranges::any_of(slot.sources, hidden);
  }

  bool matches(const prompt_slot& slot, std::size_t index) const {
    if (const auto stored = message_traits::of(bank_.state().at(std::max<seq_t>(slot.turn, 1)));
        slot.check == 0 && stored.format != list_.format()) {
      const auto sent = list_[index];
      // The history may have been read in another format.
      const auto full = stored.role == sent.role ? bank_.load(slot.turn) : nullptr;
      const auto converted = full ? render_message(sent.format, parse_stored(bank_.state(), *full))
                                  : std::vector<boost::json::value>();
      return !converted.empty() &&
             text_of(parse_message(sent.format, converted.front())) == text_of(sent);
    }
    if (slot.check == 0) {
      return bank_.state().at(slot.turn).extra().identity == fingerprints_[index];
    }
    return slot.check == slot_check(bank_, fingerprints_[index], slot.sources) ||
           slot.check ==
               slot_check(bank_, bare_fingerprint(list_[index], bank_.state().id), slot.sources);
  }

  /// Whether the list has a message at a place that is gone, or leaves the place out.
  bool fills(const prompt_slot& gone, slot_sequence rest, std::size_t index) const {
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

  const reader& bank_;
  const sent_list& list_;
  std::vector<std::uint64_t> fingerprints_;
};

bool is_anothers(const reader& bank, seq_t seq, const std::optional<std::string>& agent) {
  const auto& turn = bank.state().at(seq);
  return turn.stands_at(bank.now()) && !is_written_by(bank.state(), seq, agent);
}

void require_own(const reader& bank, seq_t seq, const std::optional<std::string>& agent) {
  if (is_anothers(bank, seq, agent)) {
    fail(
        error_code::conflict,
        "the list departs from the history, and following it would drop another author's messages");
  }
}

aligned_stretch best_stretch(const reader& bank, const sent_list& list, alignment mode,
                             const std::optional<std::string>& agent) {
  const aligner lining_up(bank, list);
  const auto along_history = lining_up.along({});
  auto best = along_history.anchored ? along_history : aligned_stretch{};
  for (const auto count : prompts_tried) {
    for (const auto& memo : recent_memos(bank, agent, count)) {
      const auto stretch = lining_up.along(memo);
      // Of two that explain as much, the one that drops nothing is right.
      if (stretch.anchored && std::pair(stretch.length, stretch.first_left == 0) >
                                  std::pair(best.length, best.first_left == 0)) {
        best = stretch;
      }
    }
    const bool from_a_prompt = !list.empty() && holds_own_block(list[0], bank.state().id);
    if (!from_a_prompt || (best.anchored && best.first_left == 0)) {
      break;
    }
  }
  if (best.anchored) {
    return best;
  }
  const auto& turns = bank.view().histories[bank.session()].turns;
  const bool nothing_to_match = std::none_of(turns.begin(), turns.end(), [&](seq_t seq) {
    return bank.shows(seq) || is_anothers(bank, seq, agent);
  });
  if (mode != alignment::whole && !nothing_to_match) {
    return best;
  }
  if (mode != alignment::whole && !list.empty() && along_history.length == list.size()) {
    fail(error_code::conflict, "every stored turn is gone, so this list may be new or the old one "
                               "again; give 'mode' as append or full");
  }
  return along_history;
}

std::vector<seq_t> branch_from(const reader& bank, seq_t first,
                               const std::optional<std::string>& agent) {
  const auto& state = bank.state();
  const auto& turns = bank.view().histories[bank.session()].turns;
  std::vector<seq_t> branch;
  for (auto each = std::lower_bound(turns.begin(), turns.end(), first); each != turns.end();
       ++each) {
    const auto& turn = state.at(*each);
    if (turn.type != record_type::message || turn.marks.superseded) {
      continue;
    }
    require_own(bank, *each, agent);
    branch.push_back(*each);
  }
  return branch;
}

/// An erased record has lost its author, but the others of its transaction may not have.
bool may_be_written_by(const bank_state& state, seq_t seq,
                       const std::optional<std::string>& agent) {
  const auto first = state.at(seq).transaction;
  for (auto other = first; other <= state.head() && state.at(other).transaction == first; ++other) {
    if (!state.at(other).blank) {
      return is_written_by(state, other, agent);
    }
  }
  return true;
}

/// The agent's system prompt, or else the places of the one that it has lost.
std::vector<seq_t> own_preambles(const reader& bank, const std::optional<std::string>& agent) {
  const auto& state = bank.state();
  std::vector<seq_t> stored;
  for (const auto seq : bank.view().histories[bank.session()].preambles) {
    const auto& preamble = state.at(seq);
    if (!preamble.marks.superseded && (preamble.blank ? may_be_written_by(state, seq, agent)
                                                      : is_written_by(state, seq, agent))) {
      stored.push_back(seq);
    }
  }
  if (!stored.empty() && !state.at(stored.back()).blank) {
    std::erase_if(stored, [&, newest = state.at(stored.back()).transaction](seq_t seq) {
      return state.at(seq).blank && state.at(seq).transaction != newest;
    });
  }
  return stored;
}

/// Whether the list's system prompt has to be stored. If so, the agent's old one joins
/// `superseded`.
bool replaces_preamble(const reader& bank, std::span<const message> given, alignment mode,
                       const std::optional<std::string>& agent, std::vector<seq_t>& superseded) {
  const auto& state = bank.state();
  const auto stored = own_preambles(bank, agent);
  const bool same = std::ranges::equal(stored, given, [&](seq_t seq, const message& sent) {
    if (!bank.shows(seq)) {
      return mode == alignment::automatic || mode == alignment::whole;
    }
    // It may come back in the shape that another format gave it.
    const auto full = bank.load(seq);
    const bool reshaped = full && message_traits::of(state.at(seq)).format != sent.format &&
                          full->body.value().text == text_of(sent);
    return reshaped || state.at(seq).extra().identity == fingerprint_of(sent.original);
  });
  if (given.empty() || same) {
    return false;
  }
  superseded.insert(superseded.end(), stored.begin(), stored.end());
  return true;
}

} // namespace

session_update plan_update(const reader& bank, message_format format, const new_messages& given,
                           const std::vector<std::string>& tags, alignment mode,
                           const std::optional<std::string>& agent) {
  const auto& state = bank.state();
  const auto& history = bank.view().histories[bank.session()];
  session_update update{state.id, bank.session(), state.sessions[bank.session()].changed_at};

  std::vector<message> preamble;
  if (given.system && *given.system != "") {
    preamble.push_back(parse_message(format, wrap_system(*given.system)));
  }
  const bool aligns = mode == alignment::automatic || mode == alignment::whole;
  std::size_t first_turn = 0;
  for (; (aligns || history.turns.empty()) && first_turn < given.messages.size(); ++first_turn) {
    auto leading = parse_given(format, given.messages, first_turn);
    if (leading.role != message_role::system) {
      break;
    }
    preamble.push_back(std::move(leading));
  }
  const sent_list sent(format, given.messages, first_turn);

  aligned_stretch best;
  if (aligns) {
    best = best_stretch(bank, sent, mode, agent);
    if (best.first_left != 0 && (mode == alignment::whole || best.length < sent.size())) {
      update.superseded = branch_from(bank, best.first_left, agent);
    }
  }
  std::vector<message> list;
  for (auto index = best.length; index < sent.size(); ++index) {
    list.push_back(sent[index]);
  }
  for (auto* messages : {&preamble, &list}) {
    std::vector<message> left;
    for (auto& each : *messages) {
      if (mode == alignment::none || strip_own_blocks(each, state.id)) {
        left.push_back(std::move(each));
      }
    }
    *messages = std::move(left);
  }
  item_attributes with{
      .trust = given.trust, .sensitivity = given.sensitivity, .session = bank.filter().session};
  if (replaces_preamble(bank, preamble, mode, agent, update.superseded)) {
    for (const auto& each : preamble) {
      update.drafts.push_back(draft_message(each, with, true, bank.settings()));
    }
  }
  with.tags = tags;
  with.metadata = given.metadata;
  with.time = given.time;
  with.expires_at = given.expires_at;
  for (const auto& each : list) {
    update.drafts.push_back(draft_message(each, with, false, bank.settings()));
  }
  return update;
}

bool accept_update(transaction& writing, const std::string& session, const session_update& update,
                   alignment mode) {
  const auto& state = writing.state();
  const auto number = state.session_number(session);
  const bool unchanged = number == 0 ? update.changed_at == 0
                                     : state.id == update.bank && number == update.session &&
                                           state.sessions[number].changed_at == update.changed_at;
  const bool sets_preamble =
      !update.drafts.empty() && message_traits::unpack(update.drafts.front().version).preamble;
  if (!unchanged && (mode == alignment::automatic || mode == alignment::whole || sets_preamble)) {
    return false;
  }
  // What was derived from an abandoned branch goes with it, but not what cites an old system
  // prompt.
  auto branch = update.superseded;
  std::erase_if(branch, [&](seq_t seq) { return message_traits::of(state.at(seq)).preamble; });
  auto dropped = with_descendants(state, std::move(branch));
  dropped.insert(dropped.end(), update.superseded.begin(), update.superseded.end());
  sort_unique(dropped);
  if (!dropped.empty()) {
    writing.add({.type = record_type::supersede, .refs = std::move(dropped)});
  }
  for (const auto& draft : update.drafts) {
    add_item(writing, draft);
  }
  return true;
}

} // namespace memactor::detail
