#pragma once

#include "core/write/items.hpp"
#include "persistence/log_store.hpp"

namespace memactor::detail {

/// An id that names nothing in this store is no quotation. A message that shows an erased item is
/// not stored.
inline void check_quotes(record_log& store, item_draft& draft) {
  std::erase_if(draft.quotes, [&](const record_address& quoted) {
    const auto stored = store.read(quoted.bank, quoted.seq, quoted.seq);
    const bool is_erased = !stored.empty() && is_blank_payload(stored.front().payload);
    if (is_erased && store.has_let_copies_go(quoted.bank)) {
      return true;
    }
    if (is_erased) {
      draft.follows_as = succession::gap;
    }
    return stored.empty();
  });
}

} // namespace memactor::detail
