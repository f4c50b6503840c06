#pragma once

#include "core/context/memo.hpp"
#include "core/context/outline.hpp"

#include <memactor/conversation.hpp>

namespace memactor::detail {

/// Messages that go into a prompt together, and what they cost.
struct prompt_block {
  std::vector<sourced_message> messages{};
  std::uint64_t tokens = 0;
};

/// Renders a session's units and summaries under one memo's choices.
class block_maker {
public:
  /// `session` reads the session, and `bank` the whole bank under the same other filters.
  block_maker(const reader& session, const reader& bank, message_format format,
              const prompt_memo& memo)
      : session_(session), bank_(bank), format_(format), memo_(memo) {}

  /// Results above `max_result` tokens become previews, and so do text and arguments above
  /// `max_text`.
  prompt_block of_unit(const turn_unit& unit, std::uint64_t max_result,
                       std::optional<std::uint64_t> max_text = {}) const;
  prompt_block of_summary(const summary_block& summary) const;
  prompt_block of_text(std::string text, std::vector<seq_t> sources = {}) const;

private:
  void adapt(seq_t seq, sourced_message& turn) const;
  prompt_block priced(std::vector<sourced_message> messages) const;

  const reader& session_;
  const reader& bank_;
  message_format format_;
  const prompt_memo& memo_;
};

} // namespace memactor::detail
