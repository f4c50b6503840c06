#include "actors/ledger.hpp"

#include "actors/cluster/membership.hpp"
#include "core/ledger/ids.hpp"
#include "core/vectors/bank_vectors.hpp"

namespace memactor::detail {
namespace {

/// Until a read or a subscriber needs them, records are published in runs of about this size.
constexpr std::size_t publish_bytes = 128U << 10U;
/// Writes wait while the tiers are this far behind.
constexpr std::size_t max_unpublished_bytes = 32U << 20U;
/// Further behind than this, waking from checkpoints beats replaying.
constexpr seq_t max_catch_up_records = 32'768;

bank_head head_of(const bank_state& state) { return {state.id, state.head(), state.hash}; }

template <class Orders>
void drop_overdue_from(Orders& orders, deadline now) {
  std::erase_if(orders, [&](const auto& order) {
    const bool overdue = order->until <= now;
    if (overdue) {
      order->reply(error{error_code::timeout, "the deadline passed before the request was served"});
    }
    return overdue;
  });
}

} // namespace

void ledger::advance() {
  try {
    drop_overdue();
    while (!waking_ && !asleep_in_flight_ && (!views_.empty() || may_decide())) {
      const auto before = std::pair(views_.size() + writes_.size(), doubts_head_);
      take_orders();
      if (std::pair(views_.size() + writes_.size(), doubts_head_) == before) {
        break;
      }
    }
  } catch (const failure& cause) {
    fail_queued(cause.problem());
  }
  write_lease_.reset();
  serve_views();
  publish_if_due();
}

void ledger::drop_overdue() {
  if (!in_flight_) {
    const auto now = deadline::clock::now();
    drop_overdue_from(writes_, now);
    drop_overdue_from(views_, now);
  }
}

bool ledger::may_decide() const {
  return !writes_.empty() && !in_flight_ && unpublished_bytes_ < max_unpublished_bytes;
}

bool ledger::needs_wildcard() const {
  const auto lacks_own_grant = [&](const auto& order) {
    return order->call.agent && state_->grants.find(*order->call.agent) == nullptr;
  };
  // By the time that a read is served, or later in a batch, a grant may have been revoked.
  // A new grant may take the place of one on `*`.
  return std::ranges::any_of(views_,
                             [](const auto& order) { return order->call.agent.has_value(); }) ||
         std::ranges::any_of(writes_, [&](const auto& order) {
           return order->op == "revoke" || order->op == "grant" || lacks_own_grant(order);
         });
}

void ledger::take_orders() {
  // One look at the store serves every order that arrived before it. Writes need none, since their
  // append checks the head.
  const bool looks = !state_ || doubts_head_ || !views_.empty();
  if (looks) {
    const auto head = env_.store->head(bank_);
    const bool stays_asleep = may_stay_asleep(head);
    has_served_ = true;
    if (stays_asleep) {
      decide(state_without_past(head.bank, head.seq, head.hash), {}, true);
      asleep_in_flight_ = in_flight_.has_value();
      return;
    }
    if (in_flight_ ? head != head_of(*state_) && head != head_of(*in_flight_->state())
                   : !catch_up(head)) {
      return;
    }
    doubts_head_ = false;
  }
  const auto wildcard = needs_wildcard() ? env_.wildcard.current(*env_.store) : grant_table{};
  for (auto& order : std::exchange(views_, {})) {
    waiting_.push_back({std::move(order), state_->head(), wildcard});
  }
  if (may_decide()) {
    decide(*state_, wildcard, looks);
  }
}

bool ledger::may_stay_asleep(const bank_head& head) const {
  // A small bank wakes in no time, and waking checks its chain.
  return !has_served_ && head.seq > segment::max_records && views_.empty() &&
         std::ranges::all_of(writes_, [](const write_ptr& order) { return order->ignores_past; });
}

void ledger::decide(const bank_state& state, const grant_table& wildcard, bool head_is_checked) {
  auto& batch = in_flight_.emplace(env_, bank_, state, wildcard, erased_originals_, writes_);
  if (!batch.writes_nothing()) {
    const bool owns =
        !std::exchange(fenced_, false) && env_.cluster != nullptr && env_.cluster->owns(bank_);
    batch.append()->node = owns ? env_.cluster->id() : 0;
    batch.append()->write_lease = std::move(write_lease_);
    host_.append(batch.append(), batch.until());
    return;
  }
  // With no append to check it, a refusal or a repeat may rest on an old state.
  doubts_head_ = !head_is_checked;
  doubts_head_ ? batch.put_back(writes_) : batch.acknowledge();
  in_flight_.reset();
}

void ledger::replay_to(seq_t seq) {
  while (state_->head() < seq && unpublished_bytes_ < max_unpublished_bytes) {
    auto next = *state_;
    const auto records = replay_some(*env_.store, next, seq);
    committed(std::make_shared<bank_state>(std::move(next)), records);
  }
}

bool ledger::catch_up(const bank_head& head) {
  if (state_ && head == head_of(*state_)) {
    return true;
  }
  if (state_ && head.bank == state_->id && head.seq > state_->head() &&
      head.seq - state_->head() <= max_catch_up_records) {
    const auto replayed = attempt([&] { replay_to(head.seq); });
    // The store may be a standby that never had this ledger's last records. Waking will tell.
    if (replayed || replayed.error().code != error_code::corrupt) {
      unwrap(replayed);
      return state_->head() == head.seq;
    }
  }
  if (state_) {
    env_.drop_cached(state_->id, {.type = record_type::erase_bank});
  }
  fall_asleep();
  if (head.bank == 0) {
    on_woken(empty_bank(env_.settings));
    return true;
  }
  waking_ = true;
  host_.wake(head);
  return false;
}

void ledger::on_woken(result<woken_bank> outcome) {
  waking_ = false;
  if (!outcome) {
    fail_queued(outcome.error());
    return;
  }
  state_ = outcome->state;
  auto first = outcome->view();
  first.vectors = std::make_shared<bank_vectors>();
  view_ = std::make_shared<bank_view>(std::move(first));
  view_bytes_ = view_->bytes();
  if (state_->has_erasures) {
    env_.drop_cached(state_->id, {.type = record_type::erase_bank});
  }
  host_.start_tiers(*std::move(outcome));
}

void ledger::on_appended(append_outcome outcome) {
  auto batch = std::move(in_flight_.value());
  in_flight_.reset();
  batch.append()->write_lease.reset();
  doubts_head_ = outcome.status != append_status::committed;
  if (std::exchange(asleep_in_flight_, false) && !doubts_head_) {
    batch.acknowledge();
    return;
  }
  switch (outcome.status) {
  case append_status::committed:
    committed(batch.state(), batch.records());
    erased_originals_.clear();
    if (state_->erased) {
      fall_asleep();
    } else if (!writes_.empty()) {
      // Waking this batch's callers takes a while, which the next commit can spend on the disk.
      advance();
    }
    batch.acknowledge();
    break;
  case append_status::conflict:
    write_lease_ = std::move(outcome.write_lease);
    if (outcome.erased_original.bank != 0) {
      erased_originals_.insert(outcome.erased_original);
    }
    batch.put_back(writes_);
    break;
  case append_status::unknown:
    // The next look at the store shows which way it went.
    batch.fail_all(
        {error_code::unavailable, outcome.problem.message + "; the write may have been stored"});
    break;
  case append_status::fenced:
    // Callers' writes go on as a guest's. Background work is left to the new owner.
    fenced_ = true;
    env_.cluster->look_again();
    batch.fail_if(
        [](const write_order& order) {
          return order.background && (order.op == "compact" || order.op == "sweep");
        },
        outcome.problem);
    batch.put_back(writes_);
    break;
  case append_status::failed:
    if (deadline::clock::now() >= batch.until()) {
      // The store waited as long as the least patient command allowed. The others try again.
      batch.fail_if([](const write_order& order) { return order.until <= deadline::clock::now(); },
                    outcome.problem);
      batch.put_back(writes_);
    } else {
      batch.fail_all(outcome.problem);
    }
    break;
  }
}

void ledger::committed(state_ptr state, std::span<const record_ptr> records) {
  state_ = std::move(state);
  for (const auto& each : records) {
    unpublished_.push_back(each);
    unpublished_bytes_ += sizeof(record) + each->head.payload_size;
    if (is_erasure(each->head.type)) {
      env_.drop_cached(state_->id, each->head);
      erasure_unpublished_ = true;
    }
  }
}

void ledger::fall_asleep() {
  for (auto& each : std::exchange(waiting_, {})) {
    views_.push_back(std::move(each.order));
  }
  if (state_) {
    host_.stop_tiers();
  }
  state_.reset();
  view_.reset();
  unpublished_.clear();
  unpublished_bytes_ = view_bytes_ = 0;
  publishing_ = erasure_unpublished_ = false;
}

void ledger::fail_queued(const error& problem) {
  for (const auto& order : std::exchange(writes_, {})) {
    order->reply(problem);
  }
  for (const auto& order : std::exchange(views_, {})) {
    order->reply(problem);
  }
}

void ledger::serve_views() {
  for (; !waiting_.empty() && waiting_.front().seq <= view_->state->head(); waiting_.pop_front()) {
    const auto& next = waiting_.front();
    next.order->reply(attempt([&] {
      const auto rights = authorize(bank_, view_->state->grants, next.wildcard,
                                    next.order->call.agent, next.order->needs);
      return bank_snapshot{bank_, view_, rights, env_.now()};
    }));
  }
}

void ledger::publish_if_due() {
  const bool due = !waiting_.empty() || retiring_ || erasure_unpublished_ ||
                   unpublished_bytes_ >= publish_bytes || env_.trace->wants(trace_type::tier_move);
  if (due && !publishing_ && !unpublished_.empty()) {
    publishing_ = true;
    erasure_unpublished_ = false;
    unpublished_bytes_ = 0;
    host_.publish({state_, std::exchange(unpublished_, {})});
  }
}

void ledger::on_published(bank_view next) {
  publishing_ = false;
  if (env_.trace->wants(trace_type::tier_move)) {
    for (const auto& move : moves_between(*view_, next)) {
      env_.trace->publish({.type = trace_type::tier_move,
                           .time = env_.now(),
                           .bank = bank_,
                           .seq = next.state->head(),
                           .ids = item_ids(next.state->id, move.seqs),
                           .from = move.from,
                           .to = move.to});
    }
  }
  next.vectors = view_->vectors;
  view_ = std::make_shared<bank_view>(std::move(next));
  view_bytes_ = view_->bytes();
}

bool ledger::finished() const {
  return retiring_ && !waking_ && !publishing_ && !in_flight_ && writes_.empty() &&
         views_.empty() && waiting_.empty();
}

} // namespace memactor::detail
