#pragma once

// Requests and replies for running memactor as a service. All are for the store's owner alone.

#include <memactor/call.hpp>
#include <memactor/item.hpp>

namespace memactor {

/// Creates a bearer token for the server, for one agent or for the owner.
///
/// Owner only. Stores the token but writes no record, so it ignores `key`: a repeat makes another.
/// Answers `invalid_argument` unless exactly one of `grantee` and `owner` is given.
struct create_token_request {
  /// The agent whose rights the token's bearer gets.
  std::optional<std::string> grantee{};
  bool owner = false;
  std::optional<std::string> label{};
  call_options call{};
  /// From then on it is refused.
  std::optional<timestamp> expires_at{};
  /// Each server answers no more of its requests than this. A sixth of them may come at once.
  std::optional<std::uint64_t> requests_per_minute{};
};
struct create_token_reply {
  std::string id;
  /// The secret. The store keeps only its hash, so it cannot be shown again.
  std::string token;
};

struct token_info {
  std::string id;
  /// Absent for a token of the owner.
  std::optional<std::string> grantee;
  std::optional<std::string> label;
  timestamp created_at;
  std::optional<timestamp> expires_at{};
  std::optional<std::uint64_t> requests_per_minute{};
};

/// Lists the bearer tokens, without their secrets.
///
/// Owner only. Only reads.
struct list_tokens_request {
  call_options call{};
};
struct list_tokens_reply {
  std::vector<token_info> tokens;
};

/// Deletes a bearer token. The reply describes the token that was deleted.
///
/// Owner only. Changes the store but writes no record, so it ignores `key`.
/// Answers `not_found` if no token has this id, as on a repeat.
struct revoke_token_request {
  /// As `create_token` and `list_tokens` give it. This is not the secret.
  std::string id{};
  call_options call{};
};
using revoke_token_reply = token_info;

/// Looks up a bearer token by its secret, and says whose it is.
///
/// Owner only. Only reads.
/// Answers `not_found` for a token that is unknown, revoked or expired.
struct identify_request {
  std::string token{};
  call_options call{};
};
using identify_reply = token_info;

/// Reports this runtime's pending work, memory use and queue depths.
///
/// Owner only. Only reads.
struct load_request {
  call_options call{};
  /// Also asks the store, and fails if that does not answer.
  bool check_store = false;
};
/// What this runtime holds and has waiting, at one moment.
struct load_reply {
  std::uint64_t pending_requests = 0;
  std::uint64_t max_pending_requests = 0;
  std::uint64_t pending_bytes = 0;
  std::uint64_t max_pending_bytes = 0;
  std::uint64_t live_banks = 0;
  std::uint64_t bank_bytes = 0;
  std::uint64_t cache_bytes = 0;
  std::uint64_t waiting_appends = 0;
  std::uint64_t waiting_reads = 0;
  std::uint64_t waiting_compactions = 0;
  std::uint64_t waiting_events = 0;
  /// The calls of `watch` and `claim` that are waiting.
  std::uint64_t watchers = 0;
  // Nodes only.
  /// The other nodes whose lease is live, and how many of them it can call.
  std::optional<std::uint64_t> peers{};
  std::optional<std::uint64_t> links{};
  std::optional<double> lease_seconds_left{};
  std::optional<double> certificate_seconds_left{};
  /// What an operator should look into.
  std::vector<std::string> warnings{};
};

struct node_info {
  std::string id;
  std::string address;
  timestamp started_at;
  double lease_seconds_left = 0;
  bool alive = false;
  bool draining = false;
  /// How many it owns.
  std::uint64_t banks = 0;
};
struct bank_owner {
  std::string name;
  /// The owner's id. Absent if no node is alive.
  std::optional<std::string> node;
  /// How many times its writes have passed to a new owner.
  std::uint64_t epoch = 0;
};

/// Lists the cluster's nodes, and a page of the banks with the node that owns each.
///
/// Owner only. Only reads.
struct cluster_request {
  /// Over the banks.
  page_options page{};
  call_options call{};
};
/// On SQLite both lists are empty.
struct cluster_reply {
  /// What an acknowledged write survives, in words.
  std::string durability;
  std::vector<node_info> nodes;
  std::vector<bank_owner> banks;
  std::optional<std::string> cursor;
};

} // namespace memactor

// clang-format off
#define MEMACTOR_SERVICE_OPERATIONS(X) \
  X(load) X(create_token) X(list_tokens) X(revoke_token) X(identify) X(cluster)
// clang-format on
