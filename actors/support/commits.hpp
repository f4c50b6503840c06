#pragma once

// What replies say of a commit.

#include "core/ledger/ids.hpp"
#include "messages/ledger.hpp"

namespace memactor::detail {

inline write_receipt receipt_of(const commit& done) {
  write_receipt receipt{.transaction = std::nullopt, .seq = done.last, .hash = {}};
  if (done.first != 0) {
    receipt.transaction = transaction_id(done.state->id, done.first);
  }
  receipt.hash = to_hex(done.last == 0 ? digest{} : done.hash);
  return receipt;
}

/// For a call that wrote nothing.
inline write_receipt head_receipt(const bank_state& state) {
  return {std::nullopt, state.head(), to_hex(state.hash)};
}

/// The items that the transaction added.
inline std::vector<std::string> ids_added(const commit& done) {
  std::vector<std::string> ids;
  for (auto seq = done.first; seq != 0 && seq <= done.last; ++seq) {
    if (is_item(done.state->at(seq).type)) {
      ids.push_back(item_id(done.state->id, seq));
    }
  }
  return ids;
}

/// The items that the transaction's record of this type names, as far as the caller may know them.
inline std::vector<std::string> ids_named(const commit& done, record_type type) {
  for (auto seq = done.last; done.first != 0 && seq >= done.first; --seq) {
    if (const auto& added = done.state->at(seq); added.type == type) {
      return cleared_ids(*done.state, done.rights, added.extra().refs);
    }
  }
  return {};
}

} // namespace memactor::detail
