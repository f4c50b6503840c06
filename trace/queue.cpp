#include "trace/queue.hpp"

#include "core/codec/shape.hpp"

namespace memactor::detail {
namespace {

constexpr std::chrono::seconds closing_grace(2);

std::uint64_t ids_lacking_in(const trace_event& event) {
  const auto all = event.counts.find("ids");
  return all != event.counts.end() && all->second > event.ids.size()
             ? all->second - event.ids.size()
             : 0;
}

bool deliver(const trace_callback& callback, const trace_event& event) {
  try {
    callback(event);
    return true;
  } catch (...) {
    return false;
  }
}

} // namespace

std::uint32_t trace_queue::types() const {
  std::uint32_t bits = filter_.types.empty() ? ~0U : 0;
  for (const auto type : filter_.types) {
    bits |= bit_of(type);
  }
  return bits;
}

void trace_queue::offer(const std::shared_ptr<const trace_event>& event) {
  if ((types() & bit_of(event->type)) == 0 ||
      (!filter_.banks.empty() && std::ranges::count(filter_.banks, event->bank) == 0)) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  if (slots_.size() < filter_.capacity) {
    slots_.push_back({event, std::exchange(missed_, 0)});
  } else {
    ++missed_;
  }
  changed_.notify_one();
}

void trace_queue::pass_on(const std::shared_ptr<const trace_event>& event) {
  if (event->type != trace_type::missed) {
    offer(event);
  } else if (!event->counts.contains("ids")) {
    count_missed(event->counts.contains("events") ? event->counts.at("events") : 1);
  }
}

std::shared_ptr<const trace_event> read_remote_event(std::string_view text) {
  auto event = std::make_shared<trace_event>();
  const auto read = attempt(
      [&] { decode_reply(shape_of<trace_event>(), unwrap(parse_json(text)), event.get()); });
  return read ? event : std::make_shared<trace_event>(trace_event{.type = trace_type::missed});
}

void trace_queue::count_missed(std::uint64_t events) {
  const std::scoped_lock lock(mutex_);
  missed_ += events;
  changed_.notify_one();
}

void trace_queue::close() {
  const std::scoped_lock lock(mutex_);
  closing_ = closing_.value_or(deadline::clock::now() + closing_grace);
  changed_.notify_one();
}

std::optional<trace_queue::slot> trace_queue::take() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !slots_.empty() || missed_ > 0 || closing_; });
  if (closing_ && deadline::clock::now() > *closing_) {
    for (const auto& dropped : std::exchange(slots_, {})) {
      missed_ += dropped.missed_before + 1;
    }
  }
  if (slots_.empty()) {
    return missed_ > 0 ? std::optional(slot{nullptr, std::exchange(missed_, 0)}) : std::nullopt;
  }
  auto next = std::move(slots_.front());
  slots_.pop_front();
  return next;
}

void trace_queue::serve(const trace_callback& callback) {
  // An event on which the callback threw is missed too, and is owed until it has been told.
  std::uint64_t owed = 0;
  const auto confess = [&] {
    if (owed > 0 &&
        deliver(callback,
                {.type = trace_type::missed, .time = system_now(), .counts = {{"events", owed}}})) {
      owed = 0;
    }
  };
  while (const auto next = take()) {
    owed += next->missed_before;
    confess();
    if (next->event && !deliver(callback, *next->event)) {
      ++owed;
      confess();
    } else if (const auto lacking = next->event ? ids_lacking_in(*next->event) : 0) {
      deliver(callback, {.type = trace_type::missed,
                         .time = system_now(),
                         .bank = next->event->bank,
                         .transaction = next->event->transaction,
                         .counts = {{"events", 0}, {"ids", lacking}}});
    }
  }
}

} // namespace memactor::detail
