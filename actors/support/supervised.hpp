#pragma once

#include "messages/caf.hpp"

#include <functional>
#include <mutex>

namespace memactor::detail {

/// An actor that starts when it is first needed, and anew after each crash. What waited in its
/// mailbox then is answered with `unavailable`. Thread-safe.
template <class Actor>
class supervised {
public:
  supervised(std::function<Actor()> spawn, std::function<void()> on_restart)
      : state_(std::make_shared<state>(std::move(spawn), std::move(on_restart))) {}

  /// Null only if it was released before it was ever needed.
  Actor get() const {
    if (auto running = if_started()) {
      return running;
    }
    return start(state_, Actor());
  }

  Actor if_started() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->actor;
  }

  /// Ends the restarts, and gives the last actor, if there was one.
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
    /// Guards the two below.
    std::mutex mutex;
    Actor actor;
    bool released = false;
  };

  /// Starts an actor in place of `previous`, unless another thread has done so.
  static Actor start(const std::shared_ptr<state>& kept, const Actor& previous) {
    std::unique_lock lock(kept->mutex);
    if (kept->released || kept->actor != previous) {
      return kept->actor;
    }
    if (previous) {
      kept->on_restart();
    }
    kept->actor = kept->spawn();
    const auto started = kept->actor;
    lock.unlock();
    // This runs at once if the actor has already ended.
    started->attach_functor([watched = std::weak_ptr(kept), ended = started.address()] {
      if (const auto still_kept = watched.lock()) {
        start(still_kept, caf::actor_cast<Actor>(ended));
      }
    });
    return started;
  }

  std::shared_ptr<state> state_;
};

} // namespace memactor::detail
