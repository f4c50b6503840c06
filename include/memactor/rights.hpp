#pragma once

// Requests and replies for per-agent rights. The bank `*` stands for every bank.

#include <memactor/call.hpp>
#include <memactor/item.hpp>

namespace memactor {

enum class agent_role : std::uint8_t { read, write, admin };

std::string_view to_string(agent_role role);

/// Gives `grantee` a role on a bank, in place of any grant that it had there. A grant on a bank
/// overrides one on a prefix, and that one on a shorter prefix or on `*`, even if it is weaker.
///
/// Needs the `admin` role. Writes, and takes a `key`.
/// Answers `denied` if the new grant, or the one that applies now, has more trust or clearance than
/// the caller.
struct grant_request {
  std::string bank{};
  std::string grantee{};
  agent_role role = agent_role::read;
  /// The most trust that the grantee may give to what it writes.
  trust_level max_trust = trust_level::inferred;
  /// The highest sensitivity that the grantee may see.
  sensitivity_level clearance = sensitivity_level::internal;
  call_options call{};
  /// In place of `bank`: every bank whose name starts with this. It needs `admin` on `*`.
  std::optional<std::string> bank_prefix{};
};
using grant_reply = receipt_reply;

/// Removes the grant that `grantee` has on a bank. A grant that it has on `*` then applies.
///
/// Needs the `admin` role. Writes, and takes a `key`.
/// Answers `not_found` if there is no such grant. Answers `denied` if that grant, or the grantee's
/// grant on `*`, has more trust or clearance than the caller.
struct revoke_request {
  std::string bank{};
  std::string grantee{};
  call_options call{};
  /// In place of `bank`, for a grant that was made with it.
  std::optional<std::string> bank_prefix{};
};
using revoke_reply = receipt_reply;

struct grant_info {
  std::string grantee;
  agent_role role = agent_role::read;
  trust_level max_trust = trust_level::inferred;
  sensitivity_level clearance = sensitivity_level::internal;
  std::optional<std::string> bank_prefix{};
};

/// Lists the grants made on a bank, sorted by grantee. For those on `*` and on prefixes, ask for
/// the bank `*`.
///
/// Needs the `admin` role. Only reads.
struct grants_request {
  std::string bank{};
  call_options call{};
};
struct grants_reply {
  std::vector<grant_info> grants;
};

} // namespace memactor

// clang-format off
#define MEMACTOR_RIGHTS_OPERATIONS(X) \
  X(grant) X(revoke) X(grants)
// clang-format on
