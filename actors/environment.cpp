#include "actors/environment.hpp"

#include "actors/cluster/membership.hpp"
#include "persistence/replay.hpp"

namespace memactor::detail {

grant_table wildcard_grants::current(log_store& store) {
  const auto head = store.head(every_bank);
  const std::scoped_lock lock(mutex_);
  if (head.bank != 0 &&
      (head.bank != state_.id || (head.seq == state_.head() && head.hash != state_.hash))) {
    state_ = state_at_genesis(store, head.bank);
  }
  // If this fails, the next call starts afresh: the store may have been replaced by its standby.
  auto next = std::exchange(state_, {});
  while (next.head() < head.seq) {
    replay_some(store, next, head.seq);
  }
  return (state_ = std::move(next)).grants;
}

bool environment::tends(std::string_view bank) const {
  return cluster == nullptr || cluster->owns(bank);
}

void environment::save_checkpoint(bank_id bank, derived_blob blob, seq_t made_at) {
  // Short, since appends queue behind it.
  constexpr std::chrono::seconds patience(1);
  actors->to_writer({[this, bank, made_at, patience, blob = std::move(blob)] {
    store->save_derived(bank, derived_kind::checkpoint, blob, made_at,
                        deadline::clock::now() + patience);
  }});
}

} // namespace memactor::detail
