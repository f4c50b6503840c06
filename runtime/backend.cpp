// A call's way in: it is checked, admitted, and given its one deadline.

#include "runtime/backend.hpp"

#include "core/base/stop.hpp"
#include "core/codec/canonical.hpp"
#include "messages/common.hpp"
#include "runtime/awaited_reply.hpp"

namespace memactor::detail {
namespace {

constexpr std::size_t max_backlog_calls = 65'536;
/// The backlog may hold this many times `limits.pending_bytes`.
constexpr std::size_t backlog_bytes_factor = 4;

bool is_control(const operation_call& call) {
  return !call.options.agent && is_control_operation(call.operation->info.name);
}

} // namespace

/// The submitted calls that wait for room, in order.
class backend::backlog {
public:
  struct waiting_call {
    operation_call call;
    std::size_t bytes;
    deadline until;
    /// Answers it at its deadline, if there is no room by then.
    completion_queue::ticket ticket;
    std::shared_ptr<completion<untyped>> done;
  };

  /// Guards all that follows.
  std::mutex mutex;
  std::deque<waiting_call> calls;
  /// How many of them each agent has. The owner is the one without a name.
  std::map<std::string, std::size_t> counts;
  std::size_t bytes = 0;
  /// Has `admit_from_backlog` run soon. Null once the runtime is closed.
  std::function<void()> wake;
  bool is_waking = false;

  void wake_once() {
    if (!calls.empty() && wake && !std::exchange(is_waking, true)) {
      wake();
    }
  }
};

backend::backend(const limits_config& limits)
    : callbacks(limits.callback_threads), gate_(std::make_shared<admission>(limits)),
      backlog_(std::make_shared<backlog>()) {
  backlog_->wake = [this] { prompt_completions_.expect({}, [this] { admit_from_backlog(); }); };
  gate_->on_room([waiting = backlog_] {
    const std::scoped_lock lock(waiting->mutex);
    waiting->wake_once();
  });
}

void backend::stop_completions() {
  std::unique_lock lock(backlog_->mutex);
  backlog_->wake = nullptr;
  const auto refused = std::exchange(backlog_->calls, {});
  lock.unlock();
  for (const auto& each : refused) {
    prompt_completions_.settle(each.ticket, [done = each.done] { (*done)(runtime_closed()); });
  }
  prompt_completions_.stop();
  callbacks.stop();
}

result<untyped> backend::call_blocking(operation_call call) {
  const auto stop = call.options.stop;
  auto pass = check_and_admit(call, when_full::wait);
  if (!pass) {
    return pass.error();
  }
  // The store gives up at the deadline too, and its reason is worth a moment more.
  constexpr std::chrono::milliseconds grace(50);
  const auto until = pass->until + grace;
  const auto reply = std::make_shared<awaited_reply>();
  const std::stop_callback on_stop(stop, [&reply] { reply->give(call_cancelled()); });
  start(std::move(call), *std::move(pass), [reply](result<untyped> outcome, permit allowed) {
    allowed.reset();
    reply->give(std::move(outcome));
  });
  auto outcome = reply->take(until);
  return outcome ? *std::move(outcome) : overdue();
}

void backend::call_async(operation_call call, completion<untyped> done) {
  if (auto pass = check_and_admit(call, when_full::refuse)) {
    start_on(callbacks, std::move(call), *std::move(pass), std::move(done));
  } else {
    done(pass.error());
  }
}

void backend::call_promptly(operation_call call, completion<untyped> done) {
  if (auto pass = check_and_admit(call, when_full::refuse)) {
    start_on(prompt_completions_, std::move(call), *std::move(pass), std::move(done));
  } else {
    done(pass.error());
  }
}

void backend::call_untimed(operation_call call, completion<untyped> done) {
  auto pass = check_and_admit(call, when_full::refuse);
  if (!pass) {
    done(pass.error());
    return;
  }
  start(std::move(call), *std::move(pass),
        [done = std::move(done)](result<untyped> outcome, const permit&) {
          done(std::move(outcome));
        });
}

void backend::submit(operation_call call, completion<untyped> done) {
  if (call.wait_ms > 0 || is_control(call)) {
    call_promptly(std::move(call), std::move(done));
    return;
  }
  const auto until = deadline_of(call);
  const auto pass = attempt([&]() -> std::optional<admitted> {
    const auto bytes = check(call);
    std::unique_lock lock(backlog_->mutex);
    // One agent's queue keeps no other from the room that is left for it.
    if (!backlog_->counts.contains(call.options.agent.value_or(""))) {
      lock.unlock();
      auto at_once = attempt([&] { return admit(call, bytes, until, when_full::refuse); });
      if (at_once || at_once.error().code != error_code::overloaded) {
        return unwrap(std::move(at_once));
      }
      lock.lock();
    }
    if (!backlog_->wake) {
      throw failure(runtime_closed());
    }
    if (backlog_->calls.size() >= max_backlog_calls ||
        backlog_->bytes > backlog_bytes_factor * settings().limits.pending_bytes) {
      fail(error_code::overloaded, "{} requests holding {} bytes wait for room; try again later",
           backlog_->calls.size(), backlog_->bytes);
    }
    auto owned = std::make_shared<completion<untyped>>(std::move(done));
    const auto ticket = prompt_completions_.expect(until, [owned] {
      (*owned)(error{error_code::overloaded, "there was no room before the deadline"});
    });
    backlog_->calls.push_back({call, bytes, until, ticket, std::move(owned)});
    backlog_->bytes += bytes;
    ++backlog_->counts[call.options.agent.value_or("")];
    // The room may have come meanwhile.
    backlog_->wake_once();
    return std::nullopt;
  });
  if (!pass) {
    refused(call, pass.error());
    done(pass.error());
  } else if (const auto& at_once = *pass) {
    start_on(prompt_completions_, std::move(call), *at_once, std::move(done));
  }
}

/// It runs on the thread of the prompt completions, so no ticket of theirs times out meanwhile.
void backend::admit_from_backlog() {
  std::unique_lock lock(backlog_->mutex);
  backlog_->is_waking = false;
  while (!backlog_->calls.empty()) {
    auto& first = backlog_->calls.front();
    const bool is_overdue = first.until <= deadline::clock::now();
    auto pass = is_overdue ? result<admitted>(timed_out()) : attempt([&] {
      return admit(first.call, first.bytes, first.until, when_full::refuse);
    });
    if (!pass && pass.error().code == error_code::overloaded) {
      return;
    }
    auto next = std::move(first);
    backlog_->calls.pop_front();
    backlog_->bytes -= next.bytes;
    if (const auto agent = next.call.options.agent.value_or(""); --backlog_->counts[agent] == 0) {
      backlog_->counts.erase(agent);
    }
    lock.unlock();
    if (pass) {
      prompt_completions_.settle(next.ticket, [] {});
      start_on(prompt_completions_, std::move(next.call), *std::move(pass), std::move(*next.done));
    } else if (!is_overdue) {
      prompt_completions_.settle(next.ticket,
                                 [done = next.done, cause = pass.error()] { (*done)(cause); });
    }
    lock.lock();
  }
}

void backend::start(operation_call call, admitted pass, answer done) {
  if (pass.stopper) {
    done = [done = std::move(done), stopper = pass.stopper,
            closing = gate_->closing()](result<untyped> outcome, permit allowed) {
      if (!outcome && outcome.error().code == error_code::cancelled && closing.stop_requested()) {
        outcome = runtime_closed();
      }
      done(std::move(outcome), std::move(allowed));
    };
  }
  serve(std::move(call), std::move(pass), std::move(done));
}

void backend::start_on(completion_queue& queue, operation_call call, admitted pass,
                       completion<untyped> done) {
  struct awaited {
    completion<untyped> done;
    std::optional<stop_listener> on_stop{};
  };
  // The timeout alone owns the completion, and `settle` keeps it until the answer has run.
  auto owned = std::make_shared<awaited>();
  owned->done = std::move(done);
  auto* callback = &owned->done;
  const auto ticket = queue.expect(pass.until, [this, owned] { owned->done(overdue()); });
  if (const auto& stop = call.operation->options_of(call.request.get()).stop;
      stop.stop_possible()) {
    owned->on_stop.emplace(stop, [&queue, ticket, callback] {
      queue.settle(ticket, [callback] { (*callback)(call_cancelled()); });
    });
  }
  owned.reset();
  const auto settle = [&queue, callback, ticket](result<untyped> outcome, const permit& allowed) {
    auto share = admission::share_of(allowed);
    queue.settle(ticket, [callback, outcome = std::move(outcome), share]() mutable {
      share.reset();
      (*callback)(std::move(outcome));
    });
  };
  start(std::move(call), std::move(pass), settle);
}

deadline backend::deadline_of(const operation_call& call) const {
  return after_milliseconds(
      call.options.timeout_ms.value_or(settings().limits.timeout_ms + call.wait_ms));
}

std::size_t backend::check(const operation_call& call) const {
  const auto& limits = settings().limits;
  const auto bytes = check_request(call.operation->request_form(), call.request.get(), limits);
  if (call.wait_ms > limits.wait_ms) {
    fail(error_code::too_large,
         "{} is {}, and the limit 'limits.wait_ms' is {}; call again to go on",
         field_name{"wait_ms"}, call.wait_ms, limits.wait_ms);
  }
  return bytes;
}

backend::admitted backend::admit(operation_call& call, std::size_t bytes, deadline until,
                                 when_full mode) {
  if (call.options.stop.stop_requested()) {
    throw failure(call_cancelled());
  }
  const auto& operation = *call.operation;
  admitted pass{nullptr, until};
  if (call.options.key) {
    const auto defaults = encode(operation.request_form(), operation.new_request().get());
    pass.request = request_digest(operation.info.name, call.request_json(), defaults);
  }
  if (is_control(call)) {
    pass.allowed = gate_->admit_background();
    if (!pass.allowed) {
      throw failure(runtime_closed());
    }
    return pass;
  }
  if (call.wait_ms == 0) {
    pass.allowed =
        gate_->admit(bytes, mode == when_full::wait ? until : deadline{}, call.options.agent);
    return pass;
  }
  pass.allowed = gate_->admit_watcher(bytes, call.options.agent);
  const auto stopper = std::make_shared<joint_stop>(call.options.stop, gate_->closing());
  call.options.stop = stopper->token();
  pass.stopper = stopper;
  return pass;
}

result<backend::admitted> backend::check_and_admit(operation_call& call, when_full mode) {
  auto outcome = attempt([&] {
    const auto bytes = check(call);
    return admit(call, bytes, deadline_of(call), mode);
  });
  if (!outcome) {
    refused(call, outcome.error());
  }
  return outcome;
}

} // namespace memactor::detail
