#include "frontends/operations.hpp"

#include "frontends/support.hpp"

namespace memactor::frontend {
namespace {

namespace json = boost::json;

// A conversation's messages are most of a request or a reply, so they are moved and not copied.

template <class Request>
result<Request> request_from(json::value fields) {
  if constexpr (requires(Request request) { request.given.messages; }) {
    if (member(fields, "messages").is_array()) {
      auto messages = std::exchange(fields.at("messages").get_array(), {});
      auto request = from_json<Request>(fields);
      if (request) {
        request->given.messages = std::move(messages);
      }
      return request;
    }
  }
  return from_json<Request>(fields);
}

template <class Reply>
json::value json_with(const Reply& reply, json::array& its_messages) {
  auto messages = std::exchange(its_messages, {});
  auto fields = to_json(reply);
  fields.at("messages") = std::move(messages);
  return fields;
}

template <class Reply>
result<json::value> json_of(result<Reply> reply) {
  if (!reply) {
    return reply.error();
  }
  if constexpr (std::is_same_v<Reply, sync_reply>) {
    return json_with(*reply, reply->prompt.messages);
  } else if constexpr (std::is_same_v<Reply, context_reply>) {
    return json_with(*reply, reply->messages);
  } else {
    return to_json(*reply);
  }
}

template <class Request, class Reply, result<Reply> (runtime::*Call)(Request) const>
result<json::value> run(const runtime& memory, const json::value& fields) {
  auto request = from_json<Request>(fields);
  if (!request) {
    return request.error();
  }
  return json_of((memory.*Call)(*std::move(request)));
}

template <class Request, class Reply, void (runtime::*Call)(Request, completion<Reply>) const>
void start(const runtime& memory, json::value fields, std::stop_token stop,
           completion<json::value> done) {
  auto request = request_from<Request>(std::move(fields));
  if (!request) {
    done(request.error());
    return;
  }
  request->call.stop = std::move(stop);
  (memory.*Call)(*std::move(request), [done = std::move(done)](result<Reply> reply) {
    done(json_of(std::move(reply)));
  });
}

} // namespace

const operation& find_operation(std::string_view name) {
  if (const auto found = std::ranges::find(operations(), name, &operation::name);
      found != operations().end()) {
    return *found;
  }
  std::vector<std::string> names;
  for (const auto& each : operations()) {
    names.emplace_back(each.name);
  }
  constexpr std::size_t max_echoed_bytes = 64;
  const auto close = closest_word(name, names);
  invalid("unknown operation '{}'{}",
          name.size() <= max_echoed_bytes && is_plain_ascii(name) ? name : "...",
          close ? "; did you mean '" + *close + "'?" : "");
}

std::span<const operation> operations() {
#define MEMACTOR_ROW(op)                                                                           \
  operation{*find_operation_info(#op), json_schema<op##_request>, json_schema<op##_reply>,         \
            run<op##_request, op##_reply, &runtime::op>,                                           \
            start<op##_request, op##_reply, &runtime::op>},
  static const std::array table{MEMACTOR_OPERATIONS(MEMACTOR_ROW)};
  return table;
}

json::object envelope(result<json::value> outcome) {
  json::object reply{{"ok", outcome.ok()}};
  if (!outcome) {
    reply["error"] = to_json(outcome.error());
    return reply;
  }
  for (auto& member : outcome->as_object()) {
    reply.emplace(member.key(), std::move(member.value()));
  }
  return reply;
}

json::object answer(const runtime& memory, json::value request) {
  try {
    const auto& name = member(request, "op");
    if (!name.is_string()) {
      invalid("a request must be a JSON object that names its operation in 'op'");
    }
    const auto& op = find_operation(name.get_string());
    request.get_object().erase("op");
    return envelope(op.run(memory, request));
  } catch (const failure& refused) {
    return envelope(refused.problem());
  }
}

json::object answer_text(const runtime& memory, std::string_view request) {
  auto parsed = parse_json(request);
  return parsed ? answer(memory, *std::move(parsed)) : envelope(parsed.error());
}

} // namespace memactor::frontend
