#pragma once

// The conversation actor's protocol. It owns a share of the sessions: it stores their messages,
// makes their prompts, and keeps their parsed and priced messages from one turn to the next. Each
// request fails as its operation does.

#include "messages/ledger.hpp"

namespace memactor::detail {

/// A prompt, and the views that it was made from.
template <class Reply>
struct sourced_prompt {
  Reply prompt;
  std::vector<bank_snapshot> banks;
};

/// Stores messages.
struct store_messages_request {
  using reply = commit;

  caller from;
  add_messages_request request;
};

/// Makes a session's prompt.
struct prompt_request {
  using reply = sourced_prompt<context_reply>;

  caller from;
  context_request request;
};

/// Stores what is new in a client's list, and makes the next prompt.
struct turn_request {
  using reply = sourced_prompt<sync_reply>;

  caller from;
  sync_request request;
};

/// Drops all that is kept of a bank's conversations, since some of its text may be erased.
struct drop_conversations {
  std::string bank;
};

} // namespace memactor::detail
