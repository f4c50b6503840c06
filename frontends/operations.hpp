#pragma once

// The one table that adapts the typed API to JSON. Every other surface is driven by it.

#include <memactor/runtime.hpp>

#include <span>

namespace memactor::frontend {

struct operation : operation_info {
  boost::json::object (*request_schema)();
  boost::json::object (*reply_schema)();
  result<boost::json::value> (*run)(const runtime& memory, const boost::json::value& fields);
  /// The asynchronous form, which answers `overloaded` instead of waiting for room.
  void (*start)(const runtime& memory, boost::json::value fields, std::stop_token stop,
                completion<boost::json::value> done);
};

std::span<const operation> operations();

/// Throws `failure`, with a hint, if there is none of this name.
const operation& find_operation(std::string_view name);

/// `{"ok":true,...}` or `{"ok":false,"error":{...}}`.
boost::json::object envelope(result<boost::json::value> outcome);

/// Answers a request that names its operation in `op`.
boost::json::object answer(const runtime& memory, boost::json::value request);
boost::json::object answer_text(const runtime& memory, std::string_view request);

} // namespace memactor::frontend
