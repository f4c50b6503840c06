// Bearer tokens, and what the runtime says of its own load.

#include "actors/flows/flows.hpp"

namespace memactor::detail {
namespace {

/// So much randomness needs no slow hash.
constexpr std::size_t token_secret_bytes = 32;
constexpr std::size_t token_id_bytes = 6;

token_info info_of(const stored_token& token) {
  const auto named = [](const std::string& name) {
    return name.empty() ? std::nullopt : std::optional(name);
  };
  return {"k" + to_hex(bytes_of(token.hash).substr(0, token_id_bytes)), named(token.grantee),
          named(token.label), token.created_at};
}

} // namespace

task<create_token_reply> perform(flow& context, const create_token_request& request) {
  context.require_owner();
  if (request.grantee.has_value() == request.owner) {
    invalid("give either 'grantee' or 'owner'");
  }
  co_return co_await context.maintain([&] {
    const auto secret = "memactor_" + to_hex(random_bytes(token_secret_bytes));
    const stored_token token{sha256({secret}), request.grantee.value_or(""),
                             request.label.value_or(""), context.env.now()};
    context.env.store->save_token(token, context.until());
    return create_token_reply{info_of(token).id, secret};
  });
}

task<list_tokens_reply> perform(flow& context, const list_tokens_request&) {
  context.require_owner();
  co_return co_await context.retrieve([&] {
    list_tokens_reply reply;
    std::ranges::transform(context.env.store->tokens({}), std::back_inserter(reply.tokens),
                           info_of);
    return reply;
  });
}

task<revoke_token_reply> perform(flow& context, const revoke_token_request& request) {
  context.require_owner();
  co_return co_await context.maintain([&] {
    for (const auto& token : context.env.store->tokens({})) {
      if (auto info = info_of(token); info.id == request.id) {
        context.env.store->drop_token(token.hash, context.until());
        return info;
      }
    }
    // What was given may be the secret itself, which has no place in an error.
    fail(error_code::not_found, "no token has this id; list_tokens shows the ids");
  });
}

task<identify_reply> perform(flow& context, const identify_request& request) {
  context.require_owner();
  co_return co_await context.retrieve([&] {
    const auto found = context.env.store->tokens(sha256({request.token}));
    if (found.empty()) {
      fail(error_code::not_found, "the token is unknown or revoked");
    }
    return info_of(found.front());
  });
}

task<load_reply> perform(flow& context, const load_request&) {
  context.require_owner();
  auto& env = context.env;
  const auto [requests, bytes] = env.gate->pending();
  co_return load_reply{.pending_requests = requests - 1,
                       .max_pending_requests = env.settings.limits.pending_requests,
                       .pending_bytes = bytes,
                       .max_pending_bytes = env.settings.limits.pending_bytes,
                       .live_banks = env.gauges.live_banks,
                       .bank_bytes = env.gauges.bank_bytes,
                       .cache_bytes = env.records.bytes(),
                       .waiting_appends = env.gauges.appends,
                       .waiting_reads = env.gauges.reads,
                       .waiting_compactions = env.gauges.compactions,
                       .waiting_events = env.trace->waiting()};
}

} // namespace memactor::detail
