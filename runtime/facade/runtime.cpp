// The public `runtime`. Each of its calls hands its request and its descriptor to the backend.

#include "core/base/text.hpp"
#include "runtime/engine.hpp"

namespace memactor {
namespace {

using namespace detail;

#define MEMACTOR_ADDRESS(op) &op##_operation,
constexpr std::array descriptors{MEMACTOR_OPERATIONS(MEMACTOR_ADDRESS)};

template <class Request>
operation_call call_of(const operation_descriptor& operation, Request& request) {
  return {operation, std::make_shared<Request>(std::move(request))};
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
std::future<result<Reply>> call_future(backend& owner, operation_call call) {
  const auto promise = std::make_shared<std::promise<result<Reply>>>();
  auto answer = promise->get_future();
  owner.call_async(std::move(call), [promise](const result<untyped>& outcome) {
    promise->set_value(typed<Reply>(outcome));
  });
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
    return typed<op##_reply>(backend_->call_blocking(call_of(op##_operation, request)));           \
  }                                                                                                \
  void runtime::op(op##_request request, completion<op##_reply> done) const {                      \
    backend_->call_async(call_of(op##_operation, request), forward_to(std::move(done)));           \
  }                                                                                                \
  std::future<result<op##_reply>> runtime::op##_async(op##_request request) const {                \
    return call_future<op##_reply>(*backend_, call_of(op##_operation, request));                   \
  }
MEMACTOR_OPERATIONS(MEMACTOR_DEFINE)

subscription runtime::subscribe(trace_callback callback, trace_filter filter) const {
  return backend_->subscribe(std::move(callback), std::move(filter));
}

const config& runtime::settings() const { return backend_->settings(); }

void runtime::close() const { backend_->close(); }

} // namespace memactor
