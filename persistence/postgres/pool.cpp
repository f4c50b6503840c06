#include "persistence/postgres/pool.hpp"

#include <algorithm>

namespace memactor::detail {
namespace {

constexpr std::chrono::milliseconds retry_pause(100);
constexpr std::chrono::milliseconds slow_answer(100);

} // namespace

std::unique_ptr<pg_connection> pg_pool::take(deadline began) {
  std::unique_lock lock(mutex_);
  if (!freed_.wait_until(lock, after_seconds(patience_seconds),
                         [&] { return away_ || busy_.size() < max_connections_; })) {
    fail(error_code::unavailable, "every connection to the database stayed busy");
  }
  const bool probes = away_.has_value();
  if (probes && deadline::clock::now() < next_try_) {
    throw failure(*away_);
  }
  busy_.insert(began);
  for (; !idle_.empty(); idle_.pop_back()) {
    if (!probes && idle_.back()->usable()) {
      auto db = std::move(idle_.back());
      idle_.pop_back();
      return db;
    }
  }
  next_try_ = probes ? deadline::max() : next_try_;
  lock.unlock();
  std::unique_ptr<pg_connection> db;
  const auto made = attempt([&] { db = std::make_unique<pg_connection>(url_); });
  lock.lock();
  away_ = made ? std::nullopt : std::optional(made.error());
  next_try_ = deadline::clock::now() + retry_pause;
  if (!made) {
    busy_.erase(busy_.find(began));
    freed_.notify_all();
    throw failure(made.error());
  }
  return db;
}

void pg_pool::give_back(std::unique_ptr<pg_connection> db, deadline began, bool lost) {
  const std::scoped_lock lock(mutex_);
  busy_.erase(busy_.find(began));
  if (lost) {
    // The others lead to the same place, and each would have to time out by itself.
    idle_.clear();
  } else {
    idle_.push_back(std::move(db));
  }
  freed_.notify_one();
}

void pg_pool::with_connection(const std::function<void(pg_connection&)>& work) {
  const auto began = deadline::clock::now();
  auto db = take(began);
  try {
    work(*db);
  } catch (const pg_failure& cause) {
    give_back(std::move(db), began, cause.fate == pg_failure::kind::unknown);
    throw;
  } catch (...) {
    give_back(std::move(db), began, false);
    throw;
  }
  give_back(std::move(db), began, false);
}

// A server process that waits for the standby does not notice that its client has hung up, so each
// further write would take one more of the database's connections. Cancelling the wait would show
// readers a commit that the standby lacks.
void pg_pool::require_no_stalled_commit(double seconds) {
  std::unique_lock lock(mutex_);
  if (abandoned_.empty()) {
    return;
  }
  const auto asked = abandoned_;
  lock.unlock();
  // Whatever becomes of this question, the write has not begun.
  auto found = unwrap(attempt([&] {
    return read("SELECT FROM pg_stat_activity WHERE pid = ANY ($1) AND wait_event = 'SyncRep'",
                {asked}, seconds);
  }));
  if (found.next()) {
    fail(error_code::unavailable, "the database is waiting for its synchronous standby");
  }
  lock.lock();
  std::erase_if(abandoned_,
                [&](std::uint64_t each) { return std::ranges::count(asked, each) > 0; });
}

pg_rows pg_pool::write(const char* sql, const std::vector<pg_value>& values, double seconds) {
  require_no_stalled_commit(seconds);
  pg_rows found;
  with_connection([&](pg_connection& db) {
    const auto process = db.server_process();
    try {
      found = db.run(sql, values, after_seconds(seconds));
    } catch (const pg_failure& cause) {
      if (cause.fate == pg_failure::kind::unknown) {
        const std::scoped_lock lock(mutex_);
        abandoned_.push_back(process);
      }
      throw;
    }
  });
  return found;
}

pg_rows pg_pool::read(const char* sql, const std::vector<pg_value>& values, double seconds) {
  pg_rows found;
  const auto ask = [&](pg_connection& db) { found = db.run(sql, values, after_seconds(seconds)); };
  try {
    with_connection(ask);
  } catch (const pg_failure& cause) {
    if (cause.fate != pg_failure::kind::unknown) {
      throw;
    }
    with_connection(ask);
  }
  return found;
}

std::optional<error> pg_pool::outage() {
  const std::scoped_lock lock(mutex_);
  if (!away_ && !busy_.empty() && deadline::clock::now() - *busy_.begin() > slow_answer) {
    return error{error_code::unavailable, "the database did not answer by the deadline"};
  }
  return away_;
}

void pg_pool::close() {
  const std::scoped_lock lock(mutex_);
  idle_.clear();
}

} // namespace memactor::detail
