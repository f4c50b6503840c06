#pragma once

// Recognising the messages that a client sends again after it has edited or trimmed its history. An
// erased message is known by its role and its neighbours, since nothing is left of its text.

#include "core/read/reader.hpp"
#include "core/write/messages.hpp"

namespace memactor::detail {

/// A message that is about to be stored.
struct new_turn {
  std::uint64_t fingerprint = 0;
  message_role role = message_role::user;
};

/// Whether a client that holds this message means the stored turn, or an earlier version of it.
bool is_version_of(const bank_state& state, seq_t turn, std::uint64_t fingerprint);

/// Whether the turn's text is gone, or the text that a client had before it was revised.
bool has_erased_text(const bank_state& state, seq_t turn);

/// For each new message, the stored turn that it repeats, or 0. `branch` has the turns that the
/// list replaces, and `before` is the fingerprint of the list's message before the new ones, or 0.
std::vector<seq_t> find_resent(const reader& session, std::span<const seq_t> branch,
                               std::span<const new_turn> list, std::uint64_t before);

} // namespace memactor::detail
