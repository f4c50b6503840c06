// The typed face of the edge.

#include "actors/cluster/cluster_client.hpp"
#include "actors/edge.hpp"
#include "actors/engine.hpp"
#include "actors/flows/flows.hpp"
#include "actors/remote/server_client.hpp"
#include "core/base/text.hpp"

namespace memactor {
namespace {

using namespace detail;

template <class Reply, class Request>
task<parcel> perform_erased(flow& context, const void* request) {
  auto reply = co_await perform(context, *static_cast<const Request*>(request));
  co_return std::make_shared<Reply>(std::move(reply));
}

template <class Reply>
concept has_receipt = requires { &Reply::receipt; };

/// These change something outside any bank, where no key is kept.
template <class Request>
concept acts_once =
    std::same_as<Request, create_token_request> || std::same_as<Request, revoke_token_request> ||
    std::same_as<Request, backup_request>;

template <class Reply, class Request>
edge_call erase_type(std::string_view op, Request request) {
  static const Request* const defaults = new Request{};
  const auto owned = std::make_shared<Request>(std::move(request));
  edge_call call{op,
                 shape_of<Request>(),
                 owned,
                 defaults,
                 owned->call,
                 {},
                 perform_erased<Reply, Request>,
                 shape_of<Reply>(),
                 []() -> parcel { return std::make_shared<Reply>(); },
                 !acts_once<Request> && (!has_receipt<Reply> || owned->call.key.has_value())};
  if constexpr (requires { owned->bank; }) {
    call.bank = owned->bank;
  }
  return call;
}

template <class Reply>
result<Reply> typed(const result<parcel>& outcome) {
  if (!outcome) {
    return outcome.error();
  }
  return std::move(*static_cast<Reply*>(outcome->get()));
}

template <class Reply>
completion<parcel> forward_to(completion<Reply> done) {
  return [done = std::move(done)](const result<parcel>& outcome) { done(typed<Reply>(outcome)); };
}

template <class Reply>
std::future<result<Reply>> call_future(backend& owner, edge_call call) {
  const auto promise = std::make_shared<std::promise<result<Reply>>>();
  auto answer = promise->get_future();
  owner.call_async(std::move(call), [promise](const result<parcel>& outcome) {
    promise->set_value(typed<Reply>(outcome));
  });
  return answer;
}

} // namespace

edge_call detail::decode_call(std::string_view op, const boost::json::value& request) {
#define MEMACTOR_DECODE(name)                                                                      \
  if (op == #name) {                                                                               \
    return erase_type<name##_reply>(#name, unwrap(from_json<name##_request>(request)));            \
  }
  MEMACTOR_OPERATIONS(MEMACTOR_DECODE)
  invalid("this node has no operation {}", detail::quoted(op));
}

std::string_view version() { return MEMACTOR_VERSION; }

result<runtime> runtime::open(config settings) {
  return attempt([&] {
    if (settings.store.starts_with(cluster_scheme)) {
      return start_cluster_client(std::move(settings));
    }
    return is_http_url(settings.store) ? server_client::start(std::move(settings))
                                       : engine::start(std::move(settings));
  });
}

#define MEMACTOR_DEFINE(op)                                                                        \
  result<op##_reply> runtime::op(op##_request request) const {                                     \
    return typed<op##_reply>(                                                                      \
        backend_->call_blocking(erase_type<op##_reply>(#op, std::move(request))));                 \
  }                                                                                                \
  void runtime::op(op##_request request, completion<op##_reply> done) const {                      \
    backend_->call_async(erase_type<op##_reply>(#op, std::move(request)),                          \
                         forward_to(std::move(done)));                                             \
  }                                                                                                \
  std::future<result<op##_reply>> runtime::op##_async(op##_request request) const {                \
    return call_future<op##_reply>(*backend_, erase_type<op##_reply>(#op, std::move(request)));    \
  }
MEMACTOR_OPERATIONS(MEMACTOR_DEFINE)

subscription runtime::subscribe(trace_callback callback, trace_filter filter) const {
  return backend_->subscribe(std::move(callback), std::move(filter));
}

const config& runtime::settings() const { return backend_->settings(); }

void runtime::close() const { backend_->close(); }

} // namespace memactor
