#include "core/base/text.hpp"
#include "core/codec/shape.hpp"
#include "runtime/backend.hpp"

namespace memactor::detail {

operation_call::operation_call(const operation_descriptor& called, untyped given)
    : operation(&called), request(std::move(given)), options(called.options_of(request.get())),
      bank(called.bank_of(request.get())), wait_ms(called.wait_of(request.get())) {}

void operation_call::bind_to(const std::string& agent) {
  if (options.agent.value_or(agent) != agent) {
    throw failure({error_code::denied, "this handle cannot act as another agent", "agent"});
  }
  options.agent = operation->options_of(request.get()).agent = agent;
}

operation_call operation_call::decode(std::string_view op, const boost::json::value& request) {
  const auto* called = find_descriptor(op);
  if (called == nullptr) {
    invalid("this node has no operation {}", quoted(op));
  }
  auto decoded = called->new_request();
  if (auto problem = detail::decode(called->request_form(), request, decoded.get())) {
    throw failure(*std::move(problem));
  }
  return {*called, std::move(decoded)};
}

boost::json::value operation_call::request_to_send() const {
  return operation->request_form().write_briefly(request.get());
}

result<untyped> operation_call::reply_from(std::string_view text) const {
  return attempt([&] {
    const auto envelope = unwrap(parse_reply(text));
    if (envelope.is_object() && envelope.get_object().contains("error")) {
      error cause;
      decode_reply(shape_of<error>(), envelope.at("error"), &cause);
      throw failure(cause);
    }
    auto reply = operation->new_reply();
    decode_reply(operation->reply_form(), envelope, reply.get());
    return reply;
  });
}

bool operation_call::is_repeatable() const {
  const auto safety = operation->info.repeat;
  return safety == repeat_safety::always || (safety == repeat_safety::with_key && options.key);
}

} // namespace memactor::detail
