#pragma once

#include <memactor/config.hpp>
#include <memactor/operations.hpp>

#include <future>
#include <memory>

namespace memactor {

namespace detail {
class backend;
}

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
/// answer `overloaded`. Completions run on one thread that the runtime owns, and may call any form;
/// a request that is refused at the door is answered on the caller's thread. A write that answers
/// `timeout` or `unavailable` may still have been stored: repeat it with its `key`.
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

  /// Delivers every matching event published after this call returns.
  [[nodiscard]] subscription subscribe(trace_callback callback, trace_filter filter = {}) const;

  const config& settings() const;

  /// Finishes the work already admitted, then stops every actor. Later calls answer `unavailable`.
  void close() const;

private:
  friend class detail::backend;
  explicit runtime(std::shared_ptr<detail::backend> backend) : backend_(std::move(backend)) {}

  std::shared_ptr<detail::backend> backend_;
};

} // namespace memactor
