#pragma once

// One `answer` for each query. The rules themselves are in `core`.

#include "actors/support/model_search.hpp"

namespace memactor::detail {

/// What a query is answered from.
struct query_sources {
  services& shared;
  std::span<const bank_snapshot> banks;
  const model_results& models;

  const bank_snapshot& bank() const { return banks.front(); }
  /// Of the first view.
  reader read(item_filter filter = {}, seq_t first_wanted = 1) const {
    return shared.read(bank(), std::move(filter), first_wanted);
  }
  log_store& store() const { return *shared.store; }
};

/// Each query of the protocol has a specialisation, in one of this folder's files. If one is
/// missing, the library does not link.
template <class Query>
reply_of<Query> answer(const query_sources& from, const Query& asked);

} // namespace memactor::detail
