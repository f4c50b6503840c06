#pragma once

// How an operation is defined: a `perform` for its request, and then its descriptor.
//
//     task<get_reply> perform(call_context& context, get_request request) { ... }
//     FIELDS(get_reply, NEED(item))
//     OPERATION(get, "Read one item", read, always, NEED(bank), NEED(id), FLAT(filter), FLAT(call))
//
// The descriptor gives the summary, the `caller_role`, the `repeat_safety` and the request's
// fields. A `perform` goes on inside whichever actor answered it last, so it must be brief between
// requests.

#include "actors/support/commits.hpp"
#include "core/codec/fields.hpp"
#include "runtime/call_context.hpp"
#include "runtime/descriptor.hpp"

namespace memactor::detail {

template <class Request, class Reply, task<Reply> (*Perform)(call_context&, Request)>
struct typed_operation {
  static untyped new_request() { return std::make_shared<Request>(); }
  static untyped new_reply() { return std::make_shared<Reply>(); }

  static call_options& options_of(void* request) { return static_cast<Request*>(request)->call; }

  static std::optional<std::string> session_of(const void* given) {
    [[maybe_unused]] const auto& request = *static_cast<const Request*>(given);
    // A forget's session is the very name that has to go.
    constexpr bool may_tell = !std::is_same_v<Request, forget_request>;
    if constexpr (may_tell && requires { request.session; }) {
      return request.session;
    } else if constexpr (may_tell && requires { request.filter.session; }) {
      return request.filter.session;
    } else {
      return std::nullopt;
    }
  }

  static std::uint64_t wait_of([[maybe_unused]] const void* request) {
    if constexpr (requires { &Request::wait_ms; }) {
      return static_cast<const Request*>(request)->wait_ms;
    } else {
      return 0;
    }
  }

  static std::optional<std::string> bank_of(const void* request) {
    if constexpr (requires { &Request::bank; }) {
      const std::optional<std::string> bank = static_cast<const Request*>(request)->bank;
      return bank == "" ? std::nullopt : bank;
    } else {
      return std::nullopt;
    }
  }

  static task<untyped> perform(call_context& context, void* request) {
    auto reply = co_await Perform(context, std::move(*static_cast<Request*>(request)));
    co_return std::make_shared<Reply>(std::move(reply));
  }

  static constexpr operation_descriptor describe(const operation_info& info) {
    return {info,       shape_of<Request>, shape_of<Reply>, new_request, new_reply,
            options_of, bank_of,           session_of,      wait_of,     perform};
  }
};

template <class List>
void require_some(const List& list, std::string_view name) {
  if (list.empty()) {
    invalid("{} must not be empty", field_name{std::string(name)});
  }
}

} // namespace memactor::detail

#define OPERATION(op, summary, role, repeat, ...)                                                  \
  FIELDS(op##_request, __VA_ARGS__)                                                                \
  constinit const operation_descriptor op##_operation =                                            \
      typed_operation<op##_request, op##_reply, perform>::describe(                                \
          {#op, summary, caller_role::role, repeat_safety::repeat});
