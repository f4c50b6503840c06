#pragma once

#include <memactor/config.hpp>
#include <memactor/operations.hpp>

#include <future>
#include <memory>

namespace memactor {

namespace detail {
class backend;
}

/// Gets each page of a followed bank. An error is the last thing that it gets.
using watch_callback = std::function<void(const result<watch_reply>&)>;

/// The library's version, as `major.minor.patch`.
std::string_view version();

/// A handle to an open store and the actors that serve it, or to a server. Copies share them, and
/// any thread may call any member. The store closes with `close`, or with the last handle.
///
/// Each operation has three forms, shown here for `append`:
///
///     result<append_reply> append(append_request);
///     void append(append_request, completion<append_reply>);
///     std::future<result<append_reply>> append_async(append_request);
///
/// When too much work is pending, the first waits for room until its deadline, and the others
/// answer `overloaded`. Completions run on the runtime's thread for callbacks, and may call any
/// form. A slow one holds up only other callbacks, and `limits.callback_threads` allows more at
/// once. A request that is refused at the door is answered on the caller's thread. A write that
/// answers `timeout` or `unavailable` may still have been stored: repeat it with its `key`.
///
/// Every form takes its request by value, so the caller need not keep it alive. The caller owns the
/// reply. A failure is an `error` in the `result`.
///
/// Each request's comment names the least role that `call.agent` needs on the bank. `write`
/// includes `read`, and `admin` includes both. An agent without that role gets `denied`, as does
/// any agent for a call that is owner only. A call with no agent is the owner's, and has every
/// right.
///
/// A write answers once it is on disk, and the first write to a bank creates it. If a call takes a
/// `key`, a repeat with the same `call.key` stores nothing and gets the first receipt; a different
/// request with that key answers `conflict`. A call that had nothing to write does not use up its
/// key. A read ignores `key`. A read that returns items still adds an audit event if it has a
/// `call.cycle`, or if `audit.log_reads` is set.
class runtime {
public:
  static result<runtime> open(config settings = {});

#define MEMACTOR_DECLARE(op)                                                                       \
  result<op##_reply> op(op##_request request) const;                                               \
  void op(op##_request request, completion<op##_reply> done) const;                                \
  std::future<result<op##_reply>> op##_async(op##_request request) const;
  MEMACTOR_OPERATIONS(MEMACTOR_DECLARE)
#undef MEMACTOR_DECLARE

  /// Starts any operation, for code that hands the answer on to an executor of its own, as
  /// `memactor/asio.hpp` does. When too much work is pending, the call waits for room until its
  /// deadline, behind at most 65,536 others. `done` runs on a thread that no callback can hold up,
  /// so it must not block.
  template <class Request>
  void submit(Request request, completion<reply_for<Request>> done) const {
    submit_untyped(operation_of<Request>::name, std::make_shared<Request>(std::move(request)),
                   [done = std::move(done)](const result<std::shared_ptr<void>>& outcome) {
                     if (outcome) {
                       done(std::move(*static_cast<reply_for<Request>*>(outcome->get())));
                     } else {
                       done(outcome.error());
                     }
                   });
  }

  /// Calls `callback` with the items that `watch` gives, page after page, each once and in order.
  /// It runs as a completion does, and the next page is read only after it has returned. An outage
  /// is waited out; any other error, or an exception from the callback, ends it. Without a cursor
  /// or `from_start`, it gives what is written after this call returns.
  result<subscription> follow(watch_request request, watch_callback callback) const;

  /// A handle that makes every request as this agent. A request that names another is `denied`, and
  /// `subscribe` gives only the events of that agent's own calls.
  runtime as_agent(std::string agent) const;
  /// Absent unless the handle is bound to an agent.
  const std::optional<std::string>& agent() const { return agent_; }

  /// Delivers every matching event published after this call returns.
  [[nodiscard]] subscription subscribe(trace_callback callback, trace_filter filter = {}) const;

  const config& settings() const;

  /// Reads the certificates of `cluster.certificates` again, for the links that are made from now
  /// on. If they cannot be used, it says why, and the old ones stay.
  std::optional<error> reload() const;

  /// Finishes the work already admitted, then stops every actor. Later calls answer `unavailable`.
  void close() const;

private:
  friend class detail::backend;
  explicit runtime(std::shared_ptr<detail::backend> backend) : backend_(std::move(backend)) {}

  void submit_untyped(std::string_view op, std::shared_ptr<void> request,
                      completion<std::shared_ptr<void>> done) const;

  std::shared_ptr<detail::backend> backend_;
  std::optional<std::string> agent_;
};

} // namespace memactor
