#pragma once

#include "core/codec/shape.hpp"

#include <memactor/operations.hpp>

namespace memactor::detail {

class call_context;
template <class T>
class task;

/// A request or a reply, whose type only its operation knows. All operations share the code that
/// handles these.
using untyped = std::shared_ptr<void>;

/// All that is known of one operation. Each is defined by `OPERATION`, in `runtime/operations`.
struct operation_descriptor {
  operation_info info;
  const shape& (*request_form)();
  const shape& (*reply_form)();
  untyped (*new_request)();
  untyped (*new_reply)();
  call_options& (*options_of)(void* request);
  /// Nothing if the request does not name exactly one bank.
  std::optional<std::string> (*bank_of)(const void* request);
  std::optional<std::string> (*session_of)(const void* request);
  /// Its `wait_ms`, or 0.
  std::uint64_t (*wait_of)(const void* request);
  /// It may move from the request.
  task<untyped> (*perform)(call_context& context, void* request);
};

#define MEMACTOR_DECLARE_DESCRIPTOR(op) extern const operation_descriptor op##_operation;
MEMACTOR_OPERATIONS(MEMACTOR_DECLARE_DESCRIPTOR)
#undef MEMACTOR_DECLARE_DESCRIPTOR

/// Null if there is none of this name.
const operation_descriptor* find_descriptor(std::string_view name);

} // namespace memactor::detail
