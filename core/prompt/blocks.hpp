#pragma once

#include "core/prompt/additions.hpp"
#include "core/prompt/prompt_cache.hpp"
#include "core/prompt/turn_units.hpp"

namespace memactor::detail {

/// Messages that go into a prompt together, and what they cost.
struct prompt_block {
  std::vector<shared_message> messages{};
  std::uint64_t tokens = 0;
  /// The turns that it shows. Empty for a summary or a note of the runtime's.
  seq_list turns{};
  /// It stands apart from the turns that came before and after it.
  bool lifted = false;
  bool pinned = false;
};

/// How far a unit is shortened.
struct unit_limits {
  /// A longer result becomes a preview.
  std::uint64_t max_result = max_seq;
  /// So do the model's longer text and arguments.
  std::uint64_t max_text = max_seq;
  /// And so does a longer text of the user's.
  std::uint64_t max_question = max_seq;
  /// Results and long arguments are cut to a line.
  bool masked = false;
};

/// Renders a session's turns under one prompt record's choices.
class block_maker {
public:
  block_maker(const reader& session, const addition_sources& additions,
              const context_request& request, const prompt_record& recorded, prompt_cache& cache)
      : session_(session), additions_(additions), request_(request), format_(request.prompt.format),
        record_(recorded), cache_(cache), anchor_(anchor_of(session)) {}

  seq_t anchor() const { return anchor_; }

  prompt_block of_unit(const turn_unit& unit, const unit_limits& limits) const;
  /// The text of a user's turn, without its results and attachments. Empty if it has none.
  prompt_block of_word(const kept_word& word) const;
  /// Several of those that follow each other, as one block. The turns must all be shown.
  prompt_block of_words(std::span<const kept_word> words) const;
  prompt_block of_text(std::string text, std::vector<seq_t> sources = {}) const;
  /// The same, and cached. So the text must be all this bank's: no other's erasures reach the
  /// cache.
  prompt_block of_summary(std::string text, std::vector<seq_t> sources) const;
  /// The last message, with the text of the others before its own. It is cached, so the same holds.
  shared_message joined(std::span<const shared_message> messages) const;
  /// A stored summary, whole and in its wrapper.
  prompt_block of_stored_summary(seq_t seq) const;
  /// A stored system prompt. Nothing if it is gone.
  std::optional<message> system_message(seq_t seq) const;

private:
  /// Nothing if the unit depends on more than its own stored messages, and so cannot be cached.
  std::optional<std::string> cache_key(const turn_unit& unit, const unit_limits& limits) const;
  prompt_block make_unit(const turn_unit& unit, const unit_limits& limits) const;
  priced_unit make_words(std::span<const kept_word> words) const;
  std::optional<message> load(seq_t seq) const;
  void adapt(seq_t seq, sourced_message& turn) const;
  prompt_block priced(std::vector<sourced_message> messages, seq_list turns) const;

  const reader& session_;
  const addition_sources& additions_;
  const context_request& request_;
  message_format format_;
  const prompt_record& record_;
  prompt_cache& cache_;
  seq_t anchor_;
};

} // namespace memactor::detail
