// How a ledger follows the store, which other processes may write to.

#include "actors/ledger/commands.hpp"
#include "actors/ledger/ledger.hpp"
#include "actors/supervisor.hpp"
#include "core/codec/settings.hpp"

namespace memactor::detail {
namespace {

/// Further behind than this, waking from checkpoints beats replaying.
constexpr seq_t max_catch_up_records = 32'768;

bank_head head_of(const bank_state& state) { return {state.id, state.head(), state.hash}; }

} // namespace

bool ledger::needs_head_check() const {
  if (checking_ != 0 || (views_.empty() && writes_.empty() && !is_poll_due_)) {
    return false;
  }
  switch (phase_) {
  case phase::started:
  case phase::asleep: return true;
  // The batch in flight will settle the doubt, or conflict.
  case phase::in_doubt: return !in_flight_ && !publisher_->is_behind();
  // Writes that could be decided have been, so these wait for the grants on `*`.
  case phase::current: return !views_.empty() || (!in_flight_ && !publisher_->is_behind());
  default: return false;
  }
}

void ledger::check_head() {
  // A poll counts as an arrival, since a look that covers none would seem not to be in flight.
  arrivals_ += std::exchange(is_poll_due_, false) ? 1 : 0;
  checking_ = arrivals_;
  const head_check begun{.covers = arrivals_, .began_at = state_};
  head_request request{.bank = bank_, .wants_wildcard = newest_with_rights_ != 0};
  shared_.actors->send(self_, std::move(request), [this, begun](result<head_report> report) {
    checking_ = 0;
    if (report) {
      on_head({begun.covers, begun.began_at, *std::move(report)});
    } else {
      fail_waiting(report.error(), begun.covers);
    }
    schedule();
  });
}

void ledger::on_head(head_check check) {
  const auto& head = check.found.head;
  if (check.began_at && !state_) {
    // This ledger has erased the bank since, so the head may be of a chain that has ended.
    return;
  }
  if (is_own_head(check)) {
    become_current(check);
  } else if (in_flight_) {
    phase_ = phase::in_doubt;
  } else if (may_stay_asleep(head)) {
    append_asleep(check);
  } else if (state_ && head.bank == state_->id && head.seq > state_->head() &&
             head.seq - state_->head() <= max_catch_up_records) {
    catch_up(check);
  } else {
    wake(check);
  }
}

/// Whether the store had nothing that this ledger did not write or know.
bool ledger::is_own_head(const head_check& check) const {
  const auto& head = check.found.head;
  if (!state_) {
    return false;
  }
  if (head == head_of(*state_) || (in_flight_ && head == head_of(*in_flight_->state()))) {
    return true;
  }
  // Its own commits may have moved on while it looked.
  const bool has_moved_on = state_ != check.began_at;
  return has_moved_on && (head == head_of(*check.began_at) ||
                          (head.bank == state_->id && head.seq < state_->head()));
}

bool ledger::may_stay_asleep(const bank_head& head) const {
  // A small bank wakes in no time, and waking checks its chain.
  if (phase_ != phase::started || head.seq <= segment::max_records || !views_.empty() ||
      writes_.empty() || quota_of(shared_.settings.limits, bank_)) {
    return false;
  }
  return std::ranges::all_of(
      writes_, [](const queued_write& write) { return ignores_items(write.request); });
}

void ledger::append_asleep(const head_check& check) {
  glance_request request{check.found.head, {}};
  for (const auto& write : writes_) {
    add_needs(write.request, request.head.bank, request.needs);
  }
  phase_ = phase::waking;
  const auto on_glance = [this, check, known = arrivals_](const result<state_ptr>& state) {
    schedule();
    // A request that came meanwhile may need more.
    if (!state || *state == nullptr || arrivals_ != known || writes_.empty()) {
      wake(check);
      return;
    }
    checked_ = check;
    decide(**state);
    phase_ = in_flight_ ? phase::appending_asleep : phase::asleep;
  };
  shared_.actors->send(self_, std::move(request), on_glance);
}

void ledger::catch_up(const head_check& check) {
  phase_ = phase::catching_up;
  replay_request request{state_, check.found.head.seq};
  shared_.actors->send(self_, std::move(request), [this, check](result<publication> replayed) {
    schedule();
    phase_ = phase::in_doubt;
    if (!replayed && replayed.error().code == error_code::corrupt) {
      // The store may be a standby that never had this ledger's last records. Waking will tell.
      wake(check);
      return;
    }
    if (!replayed) {
      fail_waiting(replayed.error(), check.covers);
      return;
    }
    adopt(replayed->state, replayed->records);
    if (state_->erased) {
      fall_asleep();
    } else if (state_->head() == check.found.head.seq) {
      become_current(check);
    } else if (!publisher_->is_behind()) {
      catch_up(check);
    }
  });
}

void ledger::wake(const head_check& check) {
  if (state_) {
    drop_cached({.type = record_type::erase_bank});
  }
  fall_asleep();
  if (check.found.head.bank == 0) {
    on_woken(std::make_shared<woken_bank>(empty_bank(shared_.settings)), check);
    return;
  }
  phase_ = phase::waking;
  shared_.actors->send(self_, wake_request{check.found.head},
                       [this, check](const result<std::shared_ptr<woken_bank>>& woken) {
                         schedule();
                         if (woken) {
                           on_woken(*woken, check);
                         } else {
                           phase_ = phase::asleep;
                           fail_waiting(woken.error(), arrivals_);
                         }
                       });
}

void ledger::on_woken(const std::shared_ptr<woken_bank>& woken, const head_check& check) {
  state_ = woken->state;
  if (state_->has_erasures) {
    drop_cached({.type = record_type::erase_bank});
  }
  news_at_ = state_->head();
  if (const auto ends = first_lease_end(*state_); ends != never) {
    shared_.actors->tell(lease_due{bank_, ends});
  }
  publisher_ =
      std::make_shared<view_publisher>(self_, shared_, bank_, woken, [this] { schedule(); });
  // A wake takes long enough for a forget to overtake it, so it looks again.
  phase_ = phase::in_doubt;
  if (check.found.head.bank == 0) {
    become_current(check);
  }
}

void ledger::become_current(const head_check& check) {
  phase_ = phase::current;
  checked_ = {.covers = check.covers, .found = check.found};
  std::deque<queued_view> later;
  for (auto& read : std::exchange(views_, {})) {
    if (read.arrival <= check.covers) {
      publisher_->await_view(std::move(read), check.found.wildcard);
    } else {
      later.push_back(std::move(read));
    }
  }
  views_ = std::move(later);
  release_waiting();
}

void ledger::fall_asleep() {
  if (publisher_) {
    std::ranges::move(publisher_->abandon(), std::back_inserter(views_));
  }
  phase_ = phase::asleep;
  state_.reset();
  publisher_.reset();
  checked_ = {};
}

} // namespace memactor::detail
