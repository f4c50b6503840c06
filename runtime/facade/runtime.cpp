// The public `runtime`. Each of its calls hands its request and its descriptor to the backend.

#include "core/base/text.hpp"
#include "runtime/engine.hpp"
#include "runtime/follower.hpp"

namespace memactor {
namespace {

using namespace detail;

#define MEMACTOR_ADDRESS(op) &op##_operation,
constexpr std::array descriptors{MEMACTOR_OPERATIONS(MEMACTOR_ADDRESS)};

/// The handle's part in a call.
struct call_site {
  backend& target;
  const std::optional<std::string>& agent;

  result<operation_call> call_of(const operation_descriptor& operation, untyped request) const {
    return attempt([&] {
      operation_call call(operation, std::move(request));
      if (agent) {
        call.bind_to(*agent);
      }
      return call;
    });
  }

  result<untyped> call(const operation_descriptor& operation, untyped request) const {
    auto made = call_of(operation, std::move(request));
    return made ? target.call_blocking(*std::move(made)) : made.error();
  }

  void start(void (backend::*how)(operation_call, completion<untyped>),
             const operation_descriptor& operation, untyped request,
             completion<untyped> done) const {
    if (auto made = call_of(operation, std::move(request))) {
      (target.*how)(*std::move(made), std::move(done));
    } else {
      done(made.error());
    }
  }
};

template <class Request>
untyped boxed(Request& request) {
  return std::make_shared<Request>(std::move(request));
}

template <class Reply>
result<Reply> typed(const result<untyped>& outcome) {
  if (!outcome) {
    return outcome.error();
  }
  return std::move(*static_cast<Reply*>(outcome->get()));
}

template <class Reply>
completion<untyped> forward_to(completion<Reply> done) {
  return [done = std::move(done)](const result<untyped>& outcome) { done(typed<Reply>(outcome)); };
}

template <class Reply>
std::future<result<Reply>> call_future(const call_site& site, const operation_descriptor& operation,
                                       untyped request) {
  const auto promise = std::make_shared<std::promise<result<Reply>>>();
  auto answer = promise->get_future();
  site.start(
      &backend::call_promptly, operation, std::move(request),
      [promise](const result<untyped>& outcome) { promise->set_value(typed<Reply>(outcome)); });
  return answer;
}

} // namespace

const operation_descriptor* detail::find_descriptor(std::string_view name) {
  const auto* const found = std::ranges::find(
      descriptors, name, [](const operation_descriptor* each) { return each->info.name; });
  return found != descriptors.end() ? *found : nullptr;
}

const operation_info* find_operation_info(std::string_view name) {
  const auto* found = find_descriptor(name);
  return found != nullptr ? &found->info : nullptr;
}

std::string_view version() { return MEMACTOR_VERSION; }

result<runtime> runtime::open(config settings) {
  return attempt([&] {
    if (settings.store.starts_with(cluster_scheme)) {
      return start_cluster_client(std::move(settings));
    }
    if (is_http_url(settings.store)) {
      return start_server_client(std::move(settings));
    }
    return engine::start(std::move(settings));
  });
}

#define MEMACTOR_DEFINE(op)                                                                        \
  result<op##_reply> runtime::op(op##_request request) const {                                     \
    return typed<op##_reply>(call_site{*backend_, agent_}.call(op##_operation, boxed(request)));   \
  }                                                                                                \
  void runtime::op(op##_request request, completion<op##_reply> done) const {                      \
    call_site{*backend_, agent_}.start(&backend::call_async, op##_operation, boxed(request),       \
                                       forward_to(std::move(done)));                               \
  }                                                                                                \
  std::future<result<op##_reply>> runtime::op##_async(op##_request request) const {                \
    return call_future<op##_reply>({*backend_, agent_}, op##_operation, boxed(request));           \
  }
MEMACTOR_OPERATIONS(MEMACTOR_DEFINE)

void runtime::submit_untyped(std::string_view op, untyped request, completion<untyped> done) const {
  call_site{*backend_, agent_}.start(&backend::submit, *find_descriptor(op), std::move(request),
                                     std::move(done));
}

result<subscription> runtime::follow(watch_request request, watch_callback callback) const {
  // The first call finds out where now is, and whether the request is sound.
  auto first = request;
  first.wait_ms = 0;
  const auto begun = watch(std::move(first));
  if (!begun) {
    return begun.error();
  }
  if (!request.cursor && !request.from_start) {
    request.cursor = begun->cursor;
  }
  if (agent_) {
    request.call.agent = agent_;
  }
  return start_following(backend_, std::move(request), std::move(callback));
}

runtime runtime::as_agent(std::string agent) const {
  auto bound = *this;
  bound.agent_ = std::move(agent);
  return bound;
}

subscription runtime::subscribe(trace_callback callback, trace_filter filter) const {
  if (agent_) {
    callback = [agent = agent_, all = std::move(callback)](const trace_event& event) {
      if (event.agent == agent || (event.type == trace_type::missed && !event.bank)) {
        all(event);
      }
    };
  }
  return backend_->subscribe(std::move(callback), std::move(filter));
}

const config& runtime::settings() const { return backend_->settings(); }

std::optional<error> runtime::reload() const { return backend_->reload(); }

void runtime::close() const { backend_->close(); }

} // namespace memactor
