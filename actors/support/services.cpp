#include "actors/support/services.hpp"

#include "persistence/replay.hpp"

namespace memactor::detail {

grant_table wildcard_grants::current(record_log& store) {
  const auto head = store.head(every_bank);
  const std::scoped_lock lock(mutex_);
  const bool is_another_chain =
      head.bank != state_.id || (head.seq == state_.head() && head.hash != state_.hash);
  if (head.bank != 0 && is_another_chain) {
    state_ = state_at_genesis(store, head.bank);
  }
  // If this fails, the next call starts afresh: the store may have been replaced by its standby.
  auto next = std::exchange(state_, {});
  while (next.head() < head.seq) {
    replay_some(store, next, head.seq);
  }
  state_ = std::move(next);
  return state_.grants;
}

deadline services::deadline_for(const call_options& call) const {
  return after_milliseconds(call.timeout_ms.value_or(settings.limits.timeout_ms));
}

} // namespace memactor::detail
