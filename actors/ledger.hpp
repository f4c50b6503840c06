#pragma once

#include "actors/batch.hpp"
#include "persistence/replay.hpp"

namespace memactor::detail {

/// One live bank's protocol: catch up, decide, commit, publish, answer. It has one append and one
/// publication in flight at most. Its host delivers events, then calls `advance`.
class ledger {
public:
  class host {
  public:
    virtual ~host() = default;
    /// Answered by `on_woken`.
    virtual void wake(const bank_head& head) = 0;
    virtual void start_tiers(woken_bank bank) = 0;
    /// An answer that they still give must not be delivered.
    virtual void stop_tiers() = 0;
    /// Answered by `on_appended`.
    virtual void append(std::shared_ptr<const append_batch> batch, deadline until) = 0;
    /// Answered by `on_published`.
    virtual void publish(publication news) = 0;
  };

  ledger(environment& env, std::string bank, host& hosted_by)
      : env_(env), bank_(std::move(bank)), host_(hosted_by) {}

  void on_order(write_ptr order) { writes_.push_back(std::move(order)); }
  void on_order(view_order_ptr order) { views_.push_back(std::move(order)); }
  void on_woken(result<woken_bank> outcome);
  void on_appended(append_outcome outcome);
  void on_published(bank_view next);
  void on_retire() { retiring_ = true; }

  void advance();

  /// Whether it was told to retire and has nothing left to do.
  bool finished() const;
  std::size_t bytes() const { return view_bytes_; }

private:
  /// A read that was checked against the store, and waits for the tiers to reach `seq`.
  struct waiting_view {
    view_order_ptr order;
    seq_t seq;
    grant_table wildcard;
  };

  void drop_overdue();
  bool may_decide() const;
  void take_orders();
  bool needs_wildcard() const;
  bool may_stay_asleep(const bank_head& head) const;
  void decide(const bank_state& state, const grant_table& wildcard, bool head_is_checked);
  void replay_to(seq_t seq);
  bool catch_up(const bank_head& head);
  void committed(state_ptr state, std::span<const record_ptr> records);
  void fall_asleep();
  void fail_queued(const error& problem);
  void serve_views();
  void publish_if_due();

  environment& env_;
  std::string bank_;
  host& host_;

  /// Null while asleep.
  state_ptr state_;
  view_ptr view_;
  std::size_t view_bytes_ = 0;
  bool waking_ = false;
  bool publishing_ = false;
  bool retiring_ = false;
  /// The append in flight was decided without waking. Only a ledger's first one is, so that a bank
  /// in steady use is indexed as it grows.
  bool asleep_in_flight_ = false;
  bool has_served_ = false;
  /// The last append did not commit, so the next decision must look at the store first.
  bool doubts_head_ = false;
  /// The store has said that another node owns the bank, before this node knew.
  bool fenced_ = false;

  std::deque<write_ptr> writes_;
  std::deque<view_order_ptr> views_;
  std::deque<waiting_view> waiting_;
  std::optional<command_batch> in_flight_;
  std::shared_ptr<void> write_lease_;
  std::set<record_address> erased_originals_;
  std::vector<record_ptr> unpublished_;
  std::size_t unpublished_bytes_ = 0;
  bool erasure_unpublished_ = false;
};

} // namespace memactor::detail
