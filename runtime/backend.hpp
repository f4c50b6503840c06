#pragma once

#include "core/base/crypto.hpp"
#include "runtime/admission.hpp"
#include "runtime/completions.hpp"
#include "runtime/descriptor.hpp"

#include <memactor/json.hpp>
#include <memactor/runtime.hpp>

namespace memactor::detail {

/// One call of one operation.
struct operation_call {
  operation_call(const operation_descriptor& called, untyped given);

  /// A call that came from another process. Fails on a request that is not of its operation's form.
  static operation_call decode(std::string_view op, const boost::json::value& request);

  boost::json::value request_json() const {
    return encode(operation->request_form(), request.get());
  }
  /// For another process, which may be of an older version.
  boost::json::value request_to_send() const;
  boost::json::value reply_json(const untyped& reply) const {
    return encode(operation->reply_form(), reply.get());
  }
  /// From the JSON that another process answered with: the reply's fields, or an `error`.
  result<untyped> reply_from(std::string_view text) const;

  /// Makes it this agent's call. Fails with `denied` if it names another.
  void bind_to(const std::string& agent);

  /// Whether it may be sent again when its reply is lost.
  bool is_repeatable() const;

  const operation_descriptor* operation;
  untyped request;
  /// These two are copies, which outlast the operation's use of the request.
  call_options options;
  std::optional<std::string> bank;
  /// How long it may wait for news.
  std::uint64_t wait_ms;
  /// A node has sent it to the bank's owner already.
  bool routed = false;
};

/// What stands behind a `runtime`: the actors of this process, a server or a cluster. Every call is
/// validated, admitted and given its one deadline here.
class backend {
public:
  explicit backend(const limits_config& limits);
  backend(const backend&) = delete;
  backend& operator=(const backend&) = delete;
  virtual ~backend() = default;

  result<untyped> call_blocking(operation_call call);
  /// `done` runs among the users' callbacks.
  void call_async(operation_call call, completion<untyped> done);
  /// `done` runs on a thread that those cannot hold up, and must be brief.
  void call_promptly(operation_call call, completion<untyped> done);
  /// The same, but it waits for room.
  void submit(operation_call call, completion<untyped> done);
  /// For a caller that keeps its own deadline. `done` runs inside an actor, and must be brief.
  void call_untimed(operation_call call, completion<untyped> done);

  /// Runs `work` among the users' callbacks, unless the runtime closes first.
  void run_at(deadline when, std::function<void()> work) {
    callbacks.expect(when, std::move(work));
  }

  virtual const config& settings() const = 0;
  virtual subscription subscribe(trace_callback callback, trace_filter filter) = 0;
  virtual void close() = 0;
  virtual std::optional<error> reload() { return std::nullopt; }

  const std::shared_ptr<admission>& gate() const { return gate_; }

protected:
  /// What a call has once it is admitted.
  struct admitted {
    permit allowed;
    deadline until;
    /// The digest of a keyed request.
    digest request{};
    /// For a call that waits: ends it when its caller cancels, or the runtime closes.
    std::shared_ptr<void> stopper{};
  };
  using answer = std::function<void(result<untyped>, permit)>;

  static runtime handle(std::shared_ptr<backend> opened) { return runtime(std::move(opened)); }

  static error timed_out() { return {error_code::timeout, "no answer came before the deadline"}; }

  /// For the end of `close`.
  void stop_completions();

  completion_queue callbacks;

private:
  class backlog;
  enum class when_full : std::uint8_t { wait, refuse };

  deadline deadline_of(const operation_call& call) const;
  /// Checks the request, and gives its size.
  std::size_t check(const operation_call& call) const;
  /// Throws its refusal.
  admitted admit(operation_call& call, std::size_t bytes, deadline until, when_full mode);
  /// Both of those, with the refusal traced.
  result<admitted> check_and_admit(operation_call& call, when_full mode);
  void start(operation_call call, admitted pass, answer done);
  void start_on(completion_queue& queue, operation_call call, admitted pass,
                completion<untyped> done);
  void admit_from_backlog();

  virtual void refused(const operation_call&, const error&) {}
  /// What a call gets at its deadline.
  virtual error overdue() { return timed_out(); }
  /// Answers exactly once, on any thread.
  virtual void serve(operation_call call, admitted pass, answer done) = 0;

  const std::shared_ptr<admission> gate_;
  completion_queue prompt_completions_{1};
  const std::shared_ptr<backlog> backlog_;
};

inline constexpr std::string_view cluster_scheme = "cluster://";

// `client/` defines these two.

/// For a store that is the URL of `memactor serve`.
runtime start_server_client(config settings);
/// For `cluster://HOST:PORT,...`. It links to every node, owns no bank, and needs no access to the
/// database.
runtime start_cluster_client(config settings);

} // namespace memactor::detail
