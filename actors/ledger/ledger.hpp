#pragma once

#include "actors/ledger/publisher.hpp"

#include <list>

namespace memactor::detail {

/// One live bank: its state, the order of its writes, and who may do what.
///
/// A write is decided on the state, committed by the writer, and then acknowledged. The commit
/// names the head that it expects, so it needs no look at the store first. A view does: it waits
/// until a log reader has shown that no other process has written. The ledger itself never waits.
class ledger {
public:
  ledger(actor_self self, services* shared, std::string bank, memory_gauge gauge)
      : self_(self), shared_(*shared), bank_(std::move(bank)), gauge_(std::move(gauge)) {}

  void consume(write_request request, reply_promise<commit> reply);
  void consume(view_request request, reply_promise<bank_snapshot> reply);
  void consume(process_queue);
  void consume(poll_store);
  void consume(retire);

private:
  enum class phase : std::uint8_t {
    /// It has never looked at the store.
    started,
    /// Its first batch is in flight, decided on a glance at the store. Only the first may be, so
    /// that a bank in steady use is indexed as it grows.
    appending_asleep,
    /// It has no state.
    asleep,
    /// A log reader is rebuilding the bank, or glancing at it.
    waking,
    /// A log reader is reading what another process wrote.
    catching_up,
    /// Its state may be behind the store's, so it decides nothing until it has looked.
    in_doubt,
    /// Its state is the store's, as far as it knows.
    current,
  };

  /// One look at the stored head. It vouches for every request that arrived before it began.
  struct head_check {
    arrival_number covers = 0;
    /// The state when it began.
    state_ptr began_at{};
    head_report found{};
  };

  arrival_number note_arrival(const caller& from);
  void schedule();
  void advance();
  void drop_overdue();
  void fail_waiting(const error& problem, arrival_number last);

  // Writing. It has one batch in flight at most.
  bool may_decide() const;
  bool needs_wildcard() const;
  void decide(const bank_state& state);
  void on_committed(append_outcome outcome);
  void on_not_committed(command_batch& batch, append_outcome outcome);
  void acknowledge(std::vector<decided_write> writes, const grant_table& wildcard);
  void put_back(std::deque<queued_write> writes);
  void adopt(state_ptr state, std::span<const record_ptr> records);

  // Following the store. It has one request to a log reader in flight at most.
  bool needs_head_check() const;
  void check_head();
  void on_head(head_check check);
  bool is_own_head(const head_check& check) const;
  bool may_stay_asleep(const bank_head& head) const;
  void append_asleep(const head_check& check);
  void catch_up(const head_check& check);
  void wake(const head_check& check);
  void on_woken(const std::shared_ptr<woken_bank>& woken, const head_check& check);
  void become_current(const head_check& check);
  void fall_asleep();
  void drop_cached(const header& erasure);

  // Waiting for news. See `waiting.cpp`.
  void start_waiting(queued_view read);
  bool has_news_for(const queued_view& read) const;
  void note_news(std::span<const record_ptr> records);
  void release_waiting();
  void release(queued_view read);
  void poll_by(deadline latest);

  actor_self self_;
  services& shared_;
  const std::string bank_;
  const memory_gauge gauge_;

  phase phase_ = phase::started;
  /// Both are null unless the bank is awake.
  state_ptr state_;
  std::shared_ptr<view_publisher> publisher_;

  std::deque<queued_write> writes_;
  std::deque<queued_view> views_;
  /// The views that wait for news.
  std::list<queued_view> waiting_;
  /// The newest record that is news.
  seq_t news_at_ = 0;
  /// When the poll with the number `polls_` comes.
  deadline next_poll_ = deadline::max();
  std::uint64_t polls_ = 0;
  bool is_poll_due_ = false;
  /// Counts this bank among the watched ones.
  std::shared_ptr<void> watched_;
  arrival_number arrivals_ = 0;
  /// The newest request for which the grants on `*` may matter. Once there is one, each look reads
  /// them.
  arrival_number newest_with_rights_ = 0;

  /// What the look that is in flight covers. 0 if there is none.
  arrival_number checking_ = 0;
  /// The last look that agreed with the state.
  head_check checked_;

  std::optional<command_batch> in_flight_;
  /// Held from a conflict until the retry, so that a faster process cannot starve this one.
  std::shared_ptr<void> write_lease_;
  std::set<record_address> erased_originals_;

  bool is_scheduled_ = false;
  bool is_retiring_ = false;
};

} // namespace memactor::detail
