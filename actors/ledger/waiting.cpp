// How a ledger keeps requests waiting for news. A waiting request is one element of a list, and
// holds no thread. Its own commits release it at once; those of other processes, at the next poll.

#include "actors/ledger/ledger.hpp"
#include "actors/supervisor.hpp"

namespace memactor::detail {
namespace {

/// How soon another process's write is noticed.
constexpr std::chrono::milliseconds store_poll_interval(25);
/// The owner of a bank makes nearly all of its writes itself.
constexpr std::chrono::milliseconds owners_poll_interval(200);
/// With many banks, the polls are spread so that there is about one in this time.
constexpr std::chrono::milliseconds time_between_polls(1);

bool is_news(record_type type) {
  return type != record_type::claim && type != record_type::renew_claim &&
         type != record_type::finish_claim && type != record_type::prompt &&
         type != record_type::event && type != record_type::trace;
}

} // namespace

void ledger::start_waiting(queued_view read) {
  const auto until = read.request.wait.value().until;
  if (!state_ || has_news_for(read)) {
    // Without a state it cannot tell, so the caller gets a view to see for itself.
    read.arrival = note_arrival(read.request.from);
    views_.push_back(std::move(read));
    return;
  }
  if (!watched_) {
    watched_ = supervisor::counted_in(shared_.gauges.watched_banks);
  }
  waiting_.push_back(std::move(read));
  poll_by(until);
}

bool ledger::has_news_for(const queued_view& read) const {
  const auto& after = read.request.wait.value().after;
  return state_ && (state_->id != after.bank || news_at_ > after.seq);
}

void ledger::note_news(std::span<const record_ptr> records) {
  auto first_lapse = never;
  for (const auto& each : records) {
    if (is_news(each->head.type)) {
      news_at_ = each->head.seq;
    }
    // A renewal may shorten a lease.
    if (each->head.type == record_type::claim || each->head.type == record_type::renew_claim) {
      first_lapse = std::min(first_lapse, each->head.lease_ends);
    }
  }
  if (first_lapse != never) {
    shared_.actors->tell(lease_due{bank_, first_lapse});
  }
}

void ledger::release_waiting() {
  for (auto each = waiting_.begin(); each != waiting_.end();) {
    if (has_news_for(*each)) {
      release(std::move(*each));
      each = waiting_.erase(each);
    } else {
      ++each;
    }
  }
}

/// The state has just been found current, so only the grants on `*` call for another look.
void ledger::release(queued_view read) {
  const auto& agent = read.request.from.options.agent;
  if (!agent || state_->grants.find(*agent) != nullptr) {
    publisher_->await_view(std::move(read), {});
  } else {
    read.arrival = note_arrival(read.request.from);
    views_.push_back(std::move(read));
  }
}

void ledger::consume(poll_store poll) {
  if (poll.number != polls_) {
    return;
  }
  next_poll_ = deadline::max();
  fail_if(waiting_, call_cancelled(),
          [](const queued_view& read) { return read.request.from.options.stop.stop_requested(); });
  const auto now = deadline::clock::now();
  auto first_end = deadline::max();
  for (auto each = waiting_.begin(); each != waiting_.end();) {
    const auto until = each->request.wait.value().until;
    if (until > now) {
      first_end = std::min(first_end, until);
      ++each;
      continue;
    }
    each->arrival = note_arrival(each->request.from);
    views_.push_back(std::move(*each));
    each = waiting_.erase(each);
  }
  if (waiting_.empty()) {
    watched_.reset();
  } else {
    is_poll_due_ = true;
    poll_by(first_end);
  }
  schedule();
}

void ledger::poll_by(deadline latest) {
  const auto* ownership = shared_.ownership.load();
  const auto usual =
      ownership != nullptr && ownership->owns(bank_) ? owners_poll_interval : store_poll_interval;
  const auto spread = time_between_polls * static_cast<int>(shared_.gauges.watched_banks);
  const auto now = deadline::clock::now();
  const auto when = std::min(latest, now + std::max(usual, spread));
  if (when < next_poll_) {
    next_poll_ = when;
    tell_self_after(self_, std::chrono::ceil<std::chrono::milliseconds>(when - now),
                    poll_store{++polls_});
  }
}

} // namespace memactor::detail
