#pragma once

#include <memactor/audit.hpp>
#include <memactor/conversation.hpp>
#include <memactor/debugging.hpp>
#include <memactor/facts.hpp>
#include <memactor/json.hpp>
#include <memactor/ledger.hpp>
#include <memactor/rights.hpp>
#include <memactor/search.hpp>
#include <memactor/service.hpp>
#include <memactor/teams.hpp>
#include <memactor/trace.hpp>
#include <memactor/undo.hpp>
#include <memactor/upkeep.hpp>

// clang-format off
/// Calls `X(name)` for every operation. Each has a `name_request` and a `name_reply`.
#define MEMACTOR_OPERATIONS(X) \
  MEMACTOR_LEDGER_OPERATIONS(X) MEMACTOR_SEARCH_OPERATIONS(X) \
  MEMACTOR_CONVERSATION_OPERATIONS(X) MEMACTOR_FACTS_OPERATIONS(X) MEMACTOR_UNDO_OPERATIONS(X) \
  MEMACTOR_AUDIT_OPERATIONS(X) MEMACTOR_TRACE_OPERATIONS(X) MEMACTOR_RIGHTS_OPERATIONS(X) \
  MEMACTOR_UPKEEP_OPERATIONS(X) MEMACTOR_SERVICE_OPERATIONS(X) MEMACTOR_TEAMS_OPERATIONS(X) \
  MEMACTOR_DEBUGGING_OPERATIONS(X)
// clang-format on

namespace memactor {

/// The least that a caller of an operation needs: nothing, a role on the bank, or to be the store's
/// owner. A request's declaration says where it may need more.
enum class caller_role { none, read, write, admin, owner };

/// Whether a call that got no answer may be sent again.
enum class repeat_safety { always, with_key, never };

struct operation_info {
  std::string_view name;
  std::string_view summary;
  caller_role role = caller_role::none;
  repeat_safety repeat = repeat_safety::never;
};

std::string_view to_string(caller_role role);
std::string_view to_string(repeat_safety safety);

/// Null if there is no operation of this name. What it points to lives as long as the program.
const operation_info* find_operation_info(std::string_view name);

/// For a request's type: its operation's `name`, and the type of its `reply`.
template <class Request>
struct operation_of;

#define MEMACTOR_DESCRIBE(op)                                                                      \
  template <>                                                                                      \
  struct operation_of<op##_request> {                                                              \
    static constexpr std::string_view name = #op;                                                  \
    using reply = op##_reply;                                                                      \
  };
MEMACTOR_OPERATIONS(MEMACTOR_DESCRIBE)
#undef MEMACTOR_DESCRIBE

template <class Request>
using reply_for = typename operation_of<Request>::reply;

/// A request as one of the `writes` of a `transact`. Leave its `bank` and `call` empty.
template <class Request>
boost::json::object as_write(const Request& request) {
  auto fields = std::move(to_json(request).as_object());
  if (request.bank.empty()) {
    fields.erase("bank");
  }
  fields["op"] = operation_of<Request>::name;
  return fields;
}

} // namespace memactor
