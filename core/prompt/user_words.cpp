#include "core/prompt/user_words.hpp"

#include "core/ledger/lineage.hpp"
#include "core/summary/prose.hpp"
#include "core/write/messages.hpp"

namespace memactor::detail {
namespace {

/// Bounds the work of one cut. Rules from further back are carried from cut to cut.
constexpr std::size_t max_words_read = 1024;
constexpr std::size_t opening_words_read = 8;
constexpr std::size_t newest_words = 2;
/// A message above this, and above a tenth of the room, is mostly something pasted.
constexpr std::uint64_t min_long_tokens = 250;
constexpr std::uint64_t min_preview_tokens = 40;

bool is_users_word(const reader& session, seq_t seq) {
  const auto& turn = session.state().at(seq);
  const auto traits = message_traits::of(turn);
  const bool from_user = turn.type == record_type::message
                             ? traits.role == message_role::user ||
                                   traits.role == message_role::system || traits.also_speaks
                             : turn.trust >= trust_level::user;
  return from_user && session.shows(seq);
}

std::vector<seq_t> candidate_words(const reader& session, seq_t end,
                                   std::span<const kept_word> earlier) {
  const auto& turns = session.view().histories[session.session()].turns;
  const auto count =
      static_cast<std::size_t>(std::lower_bound(turns.begin(), turns.end(), end) - turns.begin());
  std::vector<seq_t> seqs;
  for (std::size_t index = 0; index < count && seqs.size() < opening_words_read; ++index) {
    if (is_users_word(session, turns[index])) {
      seqs.push_back(turns[index]);
    }
  }
  for (auto index = count; index-- > 0 && seqs.size() < max_words_read;) {
    if (is_users_word(session, turns[index])) {
      seqs.push_back(turns[index]);
    }
  }
  for (const auto& word : earlier) {
    if (word.turn < end && is_users_word(session, word.turn)) {
      seqs.push_back(word.turn);
    }
  }
  sort_unique(seqs);
  return seqs;
}

class word_chooser {
public:
  word_chooser(const reader& session, const block_maker& maker, std::uint64_t room)
      : session_(session), maker_(maker), room_(room), left_(room) {}

  std::map<seq_t, priced_word> choose(std::vector<seq_t> seqs, const std::set<seq_t>& shown) && {
    const auto opening = opening_among(seqs);
    std::erase_if(seqs, [&](seq_t seq) { return shown.contains(seq); });
    std::ranges::reverse(seqs);
    if (!std::ranges::all_of(seqs, [&](seq_t seq) { return take(seq, room_); })) {
      chosen_.clear();
      left_ = room_;
      choose_among(seqs, shown.contains(opening) ? 0 : opening);
    }
    return std::move(chosen_);
  }

private:
  void choose_among(std::span<const seq_t> newest_first, seq_t opening) {
    if (opening != 0 && !take(opening, room_ * 3 / 5)) {
      take_ends(opening, room_ / 3);
    }
    const auto long_tokens = std::max(min_long_tokens, room_ / 10);
    for (const auto seq : newest_first.first(std::min(newest_words, newest_first.size()))) {
      if (!take(seq, std::max(long_tokens, room_ / 4))) {
        take_ends(seq, room_ / 8);
      }
    }
    take_rules(newest_first, long_tokens);
    // Stopping at the first miss keeps a recent message from giving way to an old "ok".
    for (const auto seq : newest_first) {
      if (tokens_of(seq) <= long_tokens && !take(seq, room_)) {
        return;
      }
    }
    // What was pasted long ago is not worth the last of the room.
    for (const auto seq : newest_first) {
      take(seq, left_ - std::min(left_, room_ / 4));
    }
  }

  /// Many sentences only look like rules, so the shortest go first, and some room is left over.
  void take_rules(std::span<const seq_t> newest_first, std::uint64_t long_tokens) {
    std::vector<seq_t> rules;
    for (const auto seq : newest_first) {
      if (sets_rule(seq)) {
        rules.push_back(seq);
      }
    }
    std::ranges::stable_sort(rules, {}, [&](seq_t seq) { return session_.state().at(seq).tokens; });
    const auto reserved = left_ / 4;
    for (const auto seq : rules) {
      take(seq, std::min(long_tokens, left_ - reserved));
    }
  }

  seq_t opening_among(std::span<const seq_t> oldest_first) const {
    for (const auto seq : oldest_first.first(std::min(opening_words_read, oldest_first.size()))) {
      if (const auto full = session_.load(seq); full && could_be_a_task(full->body.value().text)) {
        return seq;
      }
    }
    return 0;
  }

  bool sets_rule(seq_t seq) const {
    const auto& turn = session_.state().at(seq);
    if (turn.trust == trust_level::verified) {
      return true;
    }
    const auto full = turn.trust > trust_level::external ? session_.load(seq) : nullptr;
    return full && states_rule(full->body.value().text);
  }

  std::uint64_t tokens_of(seq_t seq) {
    const auto [known, fresh] = tokens_.try_emplace(seq);
    if (fresh) {
      known->second = maker_.of_word({seq}).tokens;
    }
    return known->second;
  }

  /// True if the message is in, or has no words to keep.
  bool take(seq_t seq, std::uint64_t most) {
    if (chosen_.contains(seq) || tokens_of(seq) == 0) {
      return true;
    }
    return add({{seq}, tokens_of(seq)}, most);
  }

  void take_ends(seq_t seq, std::uint64_t tokens) {
    if (const kept_word word{seq, tokens}; tokens >= min_preview_tokens) {
      add({word, maker_.of_word(word).tokens}, room_);
    }
  }

  bool add(const priced_word& priced, std::uint64_t most) {
    if (priced.tokens > std::min(most, left_)) {
      return false;
    }
    left_ -= priced.tokens;
    chosen_.emplace(priced.word.turn, priced);
    return true;
  }

  const reader& session_;
  const block_maker& maker_;
  std::uint64_t room_;
  std::uint64_t left_;
  std::map<seq_t, std::uint64_t> tokens_;
  std::map<seq_t, priced_word> chosen_;
};

} // namespace

std::map<seq_t, priced_word> choose_user_words(const reader& session, const block_maker& maker,
                                               seq_t end, const std::set<seq_t>& shown,
                                               std::span<const kept_word> earlier,
                                               std::uint64_t room) {
  return word_chooser(session, maker, room).choose(candidate_words(session, end, earlier), shown);
}

} // namespace memactor::detail
