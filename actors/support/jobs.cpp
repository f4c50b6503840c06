#include "actors/support/jobs.hpp"

namespace memactor::detail {
namespace {

/// Gives a coroutine its own handle, without suspending it.
struct own_handle {
  std::coroutine_handle<> handle;

  bool await_ready() const { return false; }
  bool await_suspend(std::coroutine_handle<> running) {
    handle = running;
    return false;
  }
  std::coroutine_handle<> await_resume() const { return handle; }
};

} // namespace

job_set::~job_set() {
  for (const auto job : running_) {
    job.destroy();
  }
}

detached_task job_set::run(task<nothing> job) {
  const auto handle = co_await own_handle();
  const auto place = running_.insert(running_.end(), handle);
  co_await outcome_of(std::move(job));
  running_.erase(place);
  stop_if_done();
}

void job_set::retire() {
  retiring_ = true;
  stop_if_done();
}

void job_set::stop_if_done() {
  if (retiring_ && running_.empty()) {
    self_->quit();
  }
}

} // namespace memactor::detail
