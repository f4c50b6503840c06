#pragma once

// The compressor's protocol. It makes every fold, from the plan to the command for the ledger.

#include "messages/ledger.hpp"

namespace memactor::detail {

enum class fold_urgency : std::uint8_t {
  /// Nobody waits. It is dropped if the session has a fold coming, or too many are waiting.
  background,
  /// It takes its turn.
  awaited,
  /// A prompt waits. It starts at once, so it must be one that needs no model.
  immediate,
};

/// Folds a session down to the floor, with the runtime's own rights. Answered with the commit of
/// the summaries, which is empty if there was nothing to fold. A model's failure is no failure of
/// the fold. A background one fails with `overloaded` if it is dropped, and with `conflict` if
/// another process is at it.
struct fold_request {
  using reply = commit;

  std::string bank;
  std::string session;
  /// The budget, less the system prompt, tools and pinned items.
  std::uint64_t room = 0;
  context_policy policy = context_policy::dag;
  fold_urgency urgency = fold_urgency::awaited;
  /// If not, it only has the model write stopgap summaries again.
  bool folds = true;
  /// If not 0, the turns before this one are folded whatever the floor.
  seq_t fold_before = 0;
  /// The call that led to it, for its trace event.
  caller cause{};
};

} // namespace memactor::detail
