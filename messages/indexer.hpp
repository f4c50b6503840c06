#pragma once

// The indexer's protocol. It has the embedder give each item a vector.

#include "messages/common.hpp"

#include <memactor/search.hpp>

namespace memactor::detail {

/// The bank has items without a vector. If the embedder fails, the work waits for the next such
/// message.
struct index_bank {
  std::string bank;
};

/// Embeds all of a bank, after dropping another model's vectors. Fails with `invalid_argument`
/// without an embedder, and with `unavailable` if it does not answer.
struct reindex_bank_request {
  using reply = reindex_reply;

  caller from;
  std::string bank;
  /// As in `reindex_request`.
  std::optional<std::string> from_transaction{};
};

} // namespace memactor::detail
