#pragma once

// Following a caller's list along a session's history, or along a prompt that it was given.

#include "core/prompt/prompt_record.hpp"

namespace memactor::detail {

/// A caller's list from some place on. Most of it is known already, and needs only its
/// fingerprints, so a message is parsed when it is looked at.
class sent_list {
public:
  sent_list(message_format format, const boost::json::array& given, std::size_t first);

  message_format format() const { return format_; }
  std::size_t size() const { return fingerprints_.size(); }
  bool empty() const { return fingerprints_.empty(); }
  std::uint64_t fingerprint(std::size_t index) const { return fingerprints_[index]; }
  message operator[](std::size_t index) const;
  /// Whether a turn of the model's comes after it.
  bool is_answered(std::size_t index) const;

private:
  message_format format_;
  const boost::json::array& given_;
  std::size_t first_;
  std::vector<std::uint64_t> fingerprints_;
  mutable std::optional<std::size_t> last_answer_;
};

/// A run of the list that is stored already.
struct aligned_stretch {
  /// The index after its last message.
  std::size_t end = 0;
  /// How many messages really matched, and did not just fall on a place that is gone.
  std::size_t matched = 0;
  /// The first turn that the list does not have. 0 if it has them all.
  seq_t first_left = 0;
  /// Its last message only fell on a place that is gone.
  bool ends_on_gone = false;
  /// The turn of the last message that really matched.
  seq_t last_matched = 0;

  /// Of two that explain as much, the one that drops nothing is right.
  bool is_better_than(const aligned_stretch& other) const {
    return std::pair(end, first_left == 0) > std::pair(other.end, other.first_left == 0);
  }
};

class list_matcher {
public:
  /// If it `is_lenient`, a list may blank old results, and one that holds the agent's own turns may
  /// leave out those of others.
  list_matcher(const reader& bank, const sent_list& list, const std::optional<std::string>& agent,
               bool is_lenient, prompt_cache& cache)
      : bank_(bank), list_(list), agent_(agent), is_lenient_(is_lenient), cache_(cache) {}

  /// Follows the slots from the list's message `start`, for as long as they agree.
  aligned_stretch along(slot_sequence slots, std::size_t start) const;

  bool matches(const prompt_slot& slot, std::size_t index) const;
  /// Whether the message is that turn, with or without what the client puts around its newest.
  bool is_redecorated(seq_t turn, std::size_t index) const;
  bool is_gone(const prompt_slot& slot) const;
  bool is_anothers(seq_t turn) const;

private:
  bool may_be_blanked(std::size_t index) const { return is_lenient_ && list_.is_answered(index); }
  std::optional<message> stored_turn(seq_t turn) const;
  bool shows_its_origin(const prompt_slot& gone, std::size_t index) const;
  bool comes_later(const prompt_slot& slot, std::size_t index) const;
  bool fills(const prompt_slot& gone, slot_sequence rest, std::size_t index) const;

  const reader& bank_;
  const sent_list& list_;
  const std::optional<std::string>& agent_;
  bool is_lenient_;
  prompt_cache& cache_;
};

} // namespace memactor::detail
