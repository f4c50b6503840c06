// How a long read stops when nobody waits for it, and makes way for other callers.
#pragma once

#include "core/base/failure.hpp"
#include <utility>

namespace memactor::detail {

/// While it lives, it paces the work of its thread.
class work_pacer {
public:
  work_pacer() : outer_(std::exchange(current, this)) {}
  work_pacer(const work_pacer&) = delete;
  work_pacer& operator=(const work_pacer&) = delete;
  virtual ~work_pacer() { current = outer_; }

  /// May wait. Throws `failure` if the work should end.
  virtual void pause() = 0;

  static inline thread_local work_pacer* current = nullptr;

private:
  work_pacer* outer_;
};

/// For each step of a loop that may be long. It must hold no lock.
inline void pace_work() {
  if (auto* const pacer = work_pacer::current) {
    pacer->pause();
  }
}

/// For a stretch of work that holds a lock.
class unpaced final : public work_pacer {
  void pause() override {}
};

} // namespace memactor::detail
