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

  /// From the `{"ok":...}` object that another process answered with.
  result<parcel> reply_from(const boost::json::value& envelope) const;
};

/// What stands behind a `runtime`: the actors of this process, or a server.
class backend {
public:
  backend() = default;
  backend(const backend&) = delete;
  backend& operator=(const backend&) = delete;
  virtual ~backend() = default;

  result<parcel> call_blocking(edge_call call);
  void call_async(edge_call call, completion<parcel> done);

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

  completion_thread completions;

private:
  enum class when_full : std::uint8_t { wait, refuse };
  result<admitted> admit(const edge_call& call, when_full mode);

  virtual admission& gate() = 0;
  virtual void refused(const edge_call& call, error_code code) = 0;
  /// Answers exactly once, on any thread.
  virtual void serve(edge_call call, admitted pass, answer done) = 0;
};

} // namespace memactor::detail
