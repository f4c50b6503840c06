#pragma once

#include "messages/caf.hpp"

#include <functional>
#include <mutex>

namespace memactor::detail {

/// An actor that is started anew whenever it ends. What waited in its mailbox is dropped, and so
/// answers `unavailable`. Thread-safe, and copies name the same actor.
template <class Actor>
class supervised {
public:
  supervised(std::function<Actor()> spawn, std::function<void()> on_restart)
      : state_(std::make_shared<state>(std::move(spawn), std::move(on_restart))) {
    start(state_);
  }

  Actor current() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->actor;
  }

  /// Ends the restarts, and gives the last actor.
  Actor release() const {
    const std::scoped_lock lock(state_->mutex);
    state_->released = true;
    return state_->actor;
  }

private:
  struct state {
    state(std::function<Actor()> spawner, std::function<void()> reporter)
        : spawn(std::move(spawner)), on_restart(std::move(reporter)) {}

    const std::function<Actor()> spawn;
    const std::function<void()> on_restart;
    std::mutex mutex;
    Actor actor;
    bool released = false;
  };

  static void start(const std::shared_ptr<state>& kept) {
    std::unique_lock lock(kept->mutex);
    if (kept->released) {
      return;
    }
    if (kept->actor) {
      kept->on_restart();
    }
    const auto started = kept->actor = kept->spawn();
    lock.unlock();
    // This runs at once if the actor has already ended.
    started->attach_functor([watched = std::weak_ptr(kept)] {
      if (const auto still_kept = watched.lock()) {
        start(still_kept);
      }
    });
  }

  std::shared_ptr<state> state_;
};

} // namespace memactor::detail
