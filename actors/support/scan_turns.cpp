#include "actors/support/scan_turns.hpp"

#include <thread>

namespace memactor::detail {

namespace {

constexpr std::chrono::milliseconds scan_slice(2);
/// A tenant counts as active for this long after a call.
constexpr std::chrono::seconds activity_span(2);
/// A read goes on for a slice after this long without a turn, and so looks at its caller.
constexpr std::chrono::milliseconds longest_wait_for_turn(100);

std::size_t scans_at_once() {
  static const std::size_t count = std::max(std::thread::hardware_concurrency(), 2U) - 1;
  return count;
}

} // namespace

void scan_turns::note_call(const std::string& tenant) {
  const auto now = deadline::clock::now();
  const std::scoped_lock lock(mutex_);
  if (tenant != last_tenant_) {
    last_meeting_ = now - last_call_ < activity_span ? now : last_meeting_;
    last_tenant_ = tenant;
  }
  last_call_ = now;
}

bool scan_turns::take_turn(const std::string& tenant, deadline until) {
  std::unique_lock lock(mutex_);
  const auto now = deadline::clock::now();
  const bool another_is_active = tenant != last_tenant_ && now - last_call_ < activity_span;
  if (!another_is_active && now - last_meeting_ > activity_span) {
    return false;
  }
  const auto place = waiting_.insert(waiting_.end(), &tenant);
  const auto last_turn_of = [this](const std::string* each) { return last_turns_[*each]; };
  const bool is_given = freed_.wait_until(lock, until, [&] {
    return running_ < scans_at_once() &&
           std::ranges::min_element(waiting_, {}, last_turn_of) == place;
  });
  waiting_.erase(place);
  if (is_given) {
    ++running_;
    last_turns_[tenant] = ++turns_given_;
  }
  freed_.notify_all();
  return is_given;
}

void scan_turns::end_turn() {
  const std::scoped_lock lock(mutex_);
  if (--running_ == 0 && waiting_.empty()) {
    last_turns_.clear();
  }
  freed_.notify_all();
}

scan_turns::pacer::pacer(scan_turns& turns, std::string tenant, deadline until,
                         std::stop_token stop)
    : deadline_pacer("read", until, std::move(stop)), turns_(turns), tenant_(std::move(tenant)),
      slice_ends_(deadline::clock::now() + scan_slice) {}

scan_turns::pacer::~pacer() {
  if (has_turn_) {
    turns_.end_turn();
  }
}

void scan_turns::pacer::pause() {
  const auto now = deadline::clock::now();
  if (now < slice_ends_) {
    return;
  }
  if (std::exchange(has_turn_, false)) {
    turns_.end_turn();
  }
  deadline_pacer::pause();
  has_turn_ = turns_.take_turn(tenant_, std::min(until(), now + longest_wait_for_turn));
  slice_ends_ = deadline::clock::now() + scan_slice;
}

} // namespace memactor::detail
