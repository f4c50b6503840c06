#pragma once

// What all protocols between the runtime's actors share.
//
// A message is a plain struct that owns its data. One that names a `reply` type is a request, and
// is answered exactly once, with that type or an error. If its actor crashes, the error is
// `unavailable`. Nobody gives up on a reply: a request carries its caller's deadline instead.

#include "core/base/crypto.hpp"
#include "core/base/failure.hpp"
#include "core/base/time.hpp"

#include <memactor/call.hpp>

#include <boost/mp11/algorithm.hpp>

namespace memactor::detail {

/// Stands for the calls that authenticate and probe, which wait behind no tenant. No name has this
/// byte.
inline constexpr std::string_view control_tenant = "\xFF";

inline bool is_control_operation(std::string_view op) { return op == "identify" || op == "load"; }

/// On whose behalf a request is made.
struct caller {
  /// The operation's name, for trace events and the audit trail.
  std::string op;
  call_options options{};
  deadline until{};
  /// The digest of a keyed call's request, by which a repeat is recognised.
  digest request{};
  /// The runtime's own work. It has the owner's rights, and does not keep a bank awake.
  bool is_background = false;
  /// These three are for trace events. The runtime's own work has none.
  std::uint64_t call_id = 0;
  deadline began{};
  std::optional<std::string> session{};
};

/// The answer to a request, as it travels.
template <class Reply>
struct response {
  result<Reply> outcome;
};

/// Finish what is under way, then stop.
struct retire {};

/// From an actor to itself, behind all that is in its mailbox: now handle what has gathered.
struct process_queue {};

template <class Request>
using reply_of = typename Request::reply;

/// For a variant of requests, the variant of their replies.
template <class Requests>
using any_reply_of = boost::mp11::mp_unique<boost::mp11::mp_transform<reply_of, Requests>>;

} // namespace memactor::detail
