#pragma once

// Requests and replies for per-agent rights. The bank `*` stands for every bank.

#include <memactor/call.hpp>
#include <memactor/item.hpp>

namespace memactor {

enum class agent_role : std::uint8_t { read, write, admin };

std::string_view to_string(agent_role role);

struct grant_request {
  std::string bank{};
  std::string grantee{};
  agent_role role = agent_role::read;
  trust_level max_trust = trust_level::inferred;
  sensitivity_level clearance = sensitivity_level::internal;
  call_options call{};
};
using grant_reply = receipt_reply;

struct revoke_request {
  std::string bank{};
  std::string grantee{};
  call_options call{};
};
using revoke_reply = receipt_reply;

struct grant_info {
  std::string grantee;
  agent_role role = agent_role::read;
  trust_level max_trust = trust_level::inferred;
  sensitivity_level clearance = sensitivity_level::internal;
};
struct grants_request {
  std::string bank{};
  call_options call{};
};
struct grants_reply {
  std::vector<grant_info> grants;
};

} // namespace memactor
