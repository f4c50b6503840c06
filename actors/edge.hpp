#pragma once

// Every call is validated, admitted and given its one deadline here. The request's type is erased,
// so that all operations share one copy of this code.

#include "actors/completions.hpp"
#include "actors/flows/flow.hpp"

#include <memactor/json.hpp>
#include <memactor/runtime.hpp>

namespace memactor::detail {

/// A request or a reply, whose type only its operation knows.
using parcel = std::shared_ptr<void>;

struct edge_call {
  std::string_view op;
  const shape& form;
  parcel request;
  /// A default-made request.
  const void* defaults;
  const call_options& options;
  std::optional<std::string> bank;
  task<parcel> (*perform)(flow& context, const void* request);
  const shape& reply_form;
  parcel (*blank_reply)();
  /// Whether it may be sent again when its reply is lost.
  bool repeatable;
  /// A node has sent it to the bank's owner already.
  bool routed = false;

  /// From the JSON that another process answered with: the reply's fields, or an `error`.
  result<parcel> reply_from(std::string_view text) const;
};

/// A call that came from another process. Fails on a request that is not of its operation's form.
edge_call decode_call(std::string_view op, const boost::json::value& request);

/// What stands behind a `runtime`: the actors of this process, or a server.
class backend {
public:
  backend() = default;
  backend(const backend&) = delete;
  backend& operator=(const backend&) = delete;
  virtual ~backend() = default;

  result<parcel> call_blocking(edge_call call);
  void call_async(edge_call call, completion<parcel> done);
  /// For a caller that keeps its own deadline. `done` runs inside an actor, and must be brief.
  void call_untimed(edge_call call, completion<parcel> done);

  virtual const config& settings() const = 0;
  virtual subscription subscribe(trace_callback callback, trace_filter filter) = 0;
  virtual void close() = 0;

protected:
  /// A request that has passed the door.
  struct admitted {
    permit allowed;
    deadline until;
    digest body{};
  };
  using answer = std::function<void(result<parcel>, permit)>;

  static runtime handle(std::shared_ptr<backend> opened) { return runtime(std::move(opened)); }

  static error timed_out() { return {error_code::timeout, "no answer came before the deadline"}; }

  completion_thread completions;

private:
  enum class when_full : std::uint8_t { wait, refuse };
  result<admitted> admit(const edge_call& call, when_full mode);

  virtual admission& gate() = 0;
  virtual void refused(const edge_call&, error_code) {}
  /// What a call gets at its deadline.
  virtual error overdue() { return timed_out(); }
  /// Answers exactly once, on any thread.
  virtual void serve(edge_call call, admitted pass, answer done) = 0;
};

} // namespace memactor::detail
