#pragma once

// What replies say of a commit.

#include "core/ledger/ids.hpp"
#include "core/write/revisions.hpp"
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
    if (const auto& added = done.state->at(seq);
        is_item(added.type) && added.follows_as != succession::gap) {
      ids.push_back(item_id(done.state->id, seq));
    }
  }
  return ids;
}

/// The item that stands for each of the drafts with these `names_of`, whether it is new or not.
inline std::vector<std::string> ids_stored(const commit& done, std::span<const std::string> names) {
  return item_ids(done.state->id, stored_items(*done.state, done.first, done.last, names));
}

/// A warning if the transaction left out any message, for repeating what is gone.
inline std::vector<std::string> warnings_of_gaps(const commit& done) {
  std::size_t gaps = 0;
  for (auto seq = done.first; seq != 0 && seq <= done.last; ++seq) {
    gaps += done.state->at(seq).follows_as == succession::gap ? 1 : 0;
  }
  if (gaps == 0) {
    return {};
  }
  return {fmt::format("{} {} not stored, for repeating what is erased, retracted or expired", gaps,
                      gaps == 1 ? "message was" : "messages were")};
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
