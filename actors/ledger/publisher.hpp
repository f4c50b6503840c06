#pragma once

#include "actors/ledger/batch.hpp"
#include "actors/spawn.hpp"

namespace memactor::detail {

/// The part of a ledger that makes views. It sends committed records to the tiers, joins their
/// parts into the next view, and answers the requests that wait for it. It has one publication in
/// flight at most. A new one is made each time that the bank wakes.
class view_publisher : public std::enable_shared_from_this<view_publisher> {
public:
  /// Starts the tiers. `on_published` is called after each new view.
  view_publisher(actor_self self, services& shared, std::string bank,
                 const std::shared_ptr<woken_bank>& woken, std::function<void()> on_published);

  void add(const state_ptr& state, std::span<const record_ptr> records);

  /// Each is answered once a view holds all that was added so far.
  void await_view(queued_view read, grant_table wildcard);
  void await_view(decided_write write, grant_table wildcard);

  /// Answers what it can, and publishes if that is due. `flushes` makes it due.
  void advance(bool flushes);

  /// For when the bank falls asleep. It answers the writes without a view, and gives the reads
  /// back.
  std::vector<queued_view> abandon();

  /// Whether the tiers are so far behind that writes should wait.
  bool is_behind() const;
  bool is_idle() const { return parts_missing_ == 0 && reads_.empty() && writes_.empty(); }
  /// With the vectors, which come and go between views.
  std::size_t view_bytes() const;
  /// The last view is never freed, and so neither is what the state and the tiers share with it.
  void keep_until_exit() const;

private:
  template <class Request>
  struct waiting {
    Request request;
    seq_t seq;
    grant_table wildcard;
  };

  void serve_waiting();
  result<bank_snapshot> snapshot_for(const caller& from, agent_role needs,
                                     const grant_table& wildcard) const;
  void publish();
  template <class Tier, class Part>
  void ask_tier(const Tier& tier, std::shared_ptr<const publication> news, Part bank_view::* place);
  void adopt_next_view();

  actor_self self_;
  services& shared_;
  const std::string bank_;
  const std::function<void()> on_published_;
  view_ptr view_;
  std::size_t view_bytes_ = 0;
  tier_actors tiers_;

  /// The records that the tiers have not been sent, and the state after them.
  publication unpublished_;
  std::size_t unpublished_bytes_ = 0;
  bool has_unpublished_erasure_ = false;
  /// The view that the tiers are making, while parts are missing.
  bank_view next_;
  int parts_missing_ = 0;

  std::deque<waiting<queued_view>> reads_;
  std::deque<waiting<decided_write>> writes_;
};

} // namespace memactor::detail
