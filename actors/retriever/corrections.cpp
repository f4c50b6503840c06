// Queries that prepare a correction or an erasure.

#include "actors/retriever/queries.hpp"
#include "core/ledger/ids.hpp"
#include "core/read/selection.hpp"
#include "core/write/messages.hpp"

namespace memactor::detail {
namespace {

/// A store refuses a new copy of what is erased, and so of a bank that was dropped with
/// `keep_copies`.
template <class DraftOrHeader>
void drop_released_originals(record_log& store, DraftOrHeader& copy) {
  const auto is_released = [&](const record_address& original) {
    return original.bank != 0 && store.has_let_copies_go(original.bank);
  };
  std::erase_if(copy.quotes, is_released);
  if (is_released(copy.copied_from)) {
    copy.copied_from = {};
  }
}

/// They are only written again, so the caller need not be cleared for them.
std::vector<later_turn> turns_after(const reader& bank, seq_t message) {
  const auto& state = bank.state();
  const auto& turns = bank.view().histories[state.at(message).session].turns;
  const auto limit = bank.settings().limits.request_bytes;
  std::vector<later_turn> later;
  std::uint64_t bytes = 0;
  for (auto turn = std::upper_bound(turns.begin(), turns.end(), message); turn != turns.end();
       ++turn) {
    if (state.at(*turn).marks.superseded) {
      continue;
    }
    const auto& full = later.emplace_back(later_turn{*turn, bank.load(*turn)}).full;
    bytes += full ? full->head.payload_size : 0;
    if (bytes > limit) {
      fail(error_code::too_large,
           "the turns after this message hold more than {} bytes, and would all be written again; "
           "retract it instead",
           limit);
    }
  }
  return later;
}

} // namespace

template <>
revision answer(const query_sources& from, const revision_query& asked) {
  const auto& request = asked.request;
  const auto bank = from.read();
  const auto& state = bank.state();
  const auto seq = find_record(state, bank.rights(), request.id);
  if (seq == 0) {
    no_such_item(request.id);
  }
  require_revisable(state, bank.rights(), request.call, seq, bank.now());
  const auto old = bank.load(seq);
  if (!old) {
    no_such_item(request.id);
  }
  auto prepared = draft_revision(state, *old, request, bank.settings());
  if (old->head.type == record_type::message && !message_traits::of(state.at(seq)).preamble) {
    prepared.later = turns_after(bank, seq);
  }
  drop_released_originals(from.store(), prepared.draft);
  for (auto& turn : prepared.later) {
    if (turn.full && !turn.full->head.originals().empty()) {
      auto moved = std::make_shared<record>(*turn.full);
      drop_released_originals(from.store(), moved->head);
      turn.full = std::move(moved);
    }
  }
  return prepared;
}

template <>
fact_key answer(const query_sources& from, const spelling_query& asked) {
  return stored_spelling(from.read(), asked.request);
}

template <>
std::vector<std::string> answer(const query_sources& from, const rollback_trial& asked) {
  const auto& state = *from.bank().view->state;
  const auto& rights = from.bank().rights;
  return cleared_ids(state, rights, plan_rollback(state, rights, asked.request));
}

template <>
retract_reply answer(const query_sources& from, const retract_trial& asked) {
  const auto& state = *from.bank().view->state;
  const auto& rights = from.bank().rights;
  const auto seqs = plan_retract(state, rights, asked.request);
  return {
      cleared_ids(state, rights, seqs), cleared_ids(state, rights, restored_by(state, seqs)), {}};
}

template <>
forget_plan answer(const query_sources& from, const forget_query& asked) {
  const auto bank = from.read();
  const auto& state = bank.state();
  forget_plan plan{.order = {.request = asked.request, .matched_in = state.id}};
  if (const auto& matching = asked.request.matching) {
    plan.order.matches = select_to_erase(bank, *matching);
  }
  plan.erased = plan_forget(state, bank.rights(), plan.order);
  if (!asked.request.keep_copies) {
    plan.copies = from.store().copies_of(state.id, plan.erased);
  }
  return plan;
}

template <>
std::vector<std::string> answer(const query_sources& from, const overdue_query&) {
  const auto& state = *from.bank().view->state;
  const std::chrono::duration<double> kept(
      from.shared.settings.lifecycle.erase_expired_after_seconds.value());
  // Longer than any time that can be written, and short enough to count in microseconds.
  constexpr std::chrono::duration<double> longest = std::chrono::years(20'000);
  const auto limit =
      from.bank().now - std::chrono::ceil<std::chrono::microseconds>(std::min(kept, longest));
  return item_ids(state.id, expired_by(state, limit));
}

template <>
secrets_reply answer(const query_sources& from, const secrets_query& asked) {
  return find_secrets(from.read(), asked.request);
}

template <>
list_reply answer(const query_sources& from, const export_query& asked) {
  return export_page(from.read(), asked.request.matching, asked.request.page);
}

} // namespace memactor::detail
