#include "actors/environment.hpp"

#include "persistence/replay.hpp"

namespace memactor::detail {

grant_table wildcard_grants::current(log_store& store) {
  const auto head = store.head(every_bank);
  const std::scoped_lock lock(mutex_);
  if (head.bank != 0 && head.bank != state_.id) {
    state_ = state_at_genesis(store, head.bank);
  }
  while (state_.head() < head.seq) {
    replay_some(store, state_, head.seq);
  }
  return state_.grants;
}

void environment::save_checkpoint(bank_id bank, checkpoint_blob blob, seq_t made_at) {
  // Short, since appends queue behind it.
  constexpr std::chrono::seconds patience(1);
  actors->to_writer({[this, bank, made_at, patience, blob = std::move(blob)] {
    store->save_checkpoint(bank, blob, made_at, deadline::clock::now() + patience);
  }});
}

} // namespace memactor::detail
