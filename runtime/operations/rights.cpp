// Grants, and the server's bearer tokens.

#include "core/base/text.hpp"
#include "runtime/operations/operation.hpp"

namespace memactor::detail {
namespace {

/// So much randomness needs no slow hash.
constexpr std::size_t token_secret_bytes = 32;
constexpr std::size_t token_id_bytes = 6;

token_info info_of(const stored_token& token) {
  const auto if_named = [](const std::string& name) {
    return name.empty() ? std::nullopt : std::optional(name);
  };
  return {"k" + to_hex(bytes_of(token.hash).substr(0, token_id_bytes)),
          if_named(token.grantee),
          if_named(token.label),
          token.created_at,
          token.expires_at != never ? std::optional(token.expires_at) : std::nullopt,
          token.requests_per_minute != 0 ? std::optional(token.requests_per_minute) : std::nullopt};
}

/// Grants on a prefix are kept beside those on `*`.
template <class Request>
void choose_bank_of_grant(Request& request) {
  if (request.bank.empty() != request.bank_prefix.has_value()) {
    invalid("give either {} or {}", field_name{"bank"}, field_name{"bank_prefix"});
  }
  if (request.bank_prefix) {
    request.bank = every_bank;
  }
}

std::vector<std::string> warnings_of_stars(const grant_request& request) {
  if (request.bank_prefix.value_or("").ends_with('*')) {
    return {"a star in 'bank_prefix' is only a character; leave it out to mean every bank that "
            "starts with the rest"};
  }
  if (request.bank != every_bank && request.bank.find('*') != std::string::npos) {
    return {
        fmt::format("this grants only the one bank named {}; for many banks, give 'bank_prefix'",
                    quoted(request.bank))};
  }
  return {};
}

} // namespace

task<grant_reply> perform(call_context& context, grant_request request) {
  choose_bank_of_grant(request);
  const auto done = co_await context.write(request.bank, request);
  co_return grant_reply{receipt_of(done), warnings_of_stars(request)};
}

OPERATION(grant, "Give an agent rights on a bank", admin, with_key, RARE(bank), RARE(bank_prefix),
          NEED(grantee), NEED(role), MAY(max_trust), MAY(clearance), FLAT(call))

task<revoke_reply> perform(call_context& context, revoke_request request) {
  choose_bank_of_grant(request);
  const auto done = co_await context.write(request.bank, request);
  co_return revoke_reply{receipt_of(done)};
}

OPERATION(revoke, "Take an agent's grant away", admin, with_key, RARE(bank), RARE(bank_prefix),
          NEED(grantee), FLAT(call))

task<grants_reply> perform(call_context& context, grants_request request) {
  const auto snapshot = co_await context.view(request.bank);
  grants_reply reply;
  snapshot.view->state->grants.for_each([&](const std::string& key, const grant_terms& terms) {
    const auto [grantee, prefix] = split_grant_key(key);
    reply.grants.push_back({grantee, terms.role, terms.max_trust, terms.clearance,
                            prefix.empty() ? std::nullopt : std::optional(prefix)});
  });
  std::ranges::sort(reply.grants, {}, [](const grant_info& each) {
    return std::tie(each.grantee, each.bank_prefix);
  });
  co_return reply;
}

FIELDS(grant_info, NEED(grantee), NEED(role), NEED(max_trust), NEED(clearance),
       RARE(bank_prefix, "The prefix of the banks that it is for"))
FIELDS(grants_reply, NEED(grants, "The grants"))
OPERATION(grants, "List a bank's grants", admin, always, NEED(bank), FLAT(call))

task<create_token_reply> perform(call_context& context, create_token_request request) {
  if (request.grantee.has_value() == request.owner) {
    invalid("give either {} or {}", field_name{"grantee"}, field_name{"owner"});
  }
  if (request.expires_at.value_or(never) <= context.shared().now()) {
    invalid("{} has passed already", field_name{"expires_at"});
  }
  if (request.requests_per_minute == 0U) {
    invalid("{} must be more than 0", field_name{"requests_per_minute"});
  }
  const auto secret = "memactor_" + to_hex(random_bytes(token_secret_bytes));
  const save_token saving{{sha256({secret}), request.grantee.value_or(""),
                           request.label.value_or(""), context.shared().now(),
                           request.expires_at.value_or(never),
                           request.requests_per_minute.value_or(0)}};
  co_await context.maintain(saving);
  co_return create_token_reply{info_of(saving.token).id, secret};
}

FIELDS(create_token_reply, NEED(id, "The token's id, for revoke_token"),
       NEED(token, "The secret, which is shown only here"))
OPERATION(create_token, "Make a bearer token for the server", owner, never, RARE(grantee),
          MAY(owner, "Give the token the rights of the store's owner"), RARE(label),
          RARE(expires_at, "When the token stops working"),
          RARE(requests_per_minute, "The most requests that each server answers for it"),
          FLAT(call))

task<list_tokens_reply> perform(call_context& context, list_tokens_request) {
  const auto tokens = co_await context.retrieve(tokens_query());
  list_tokens_reply reply;
  std::ranges::transform(tokens, std::back_inserter(reply.tokens), info_of);
  co_return reply;
}

FIELDS(token_info, NEED(id, "The token's id"),
       MAY(grantee, "The agent's name; null for the store's owner"), MAY(label),
       NEED(created_at, "When it was made"), RARE(expires_at, "When it stops working"),
       RARE(requests_per_minute, "The most requests that each server answers for it"))
FIELDS(list_tokens_reply, NEED(tokens, "The tokens, without their secrets"))
OPERATION(list_tokens, "List the bearer tokens", owner, always, FLAT(call))

task<revoke_token_reply> perform(call_context& context, revoke_token_request request) {
  const auto tokens = co_await context.retrieve(tokens_query());
  const auto found = std::ranges::find(tokens, request.id,
                                       [](const stored_token& token) { return info_of(token).id; });
  if (found == tokens.end()) {
    // What was given may be the secret itself, which has no place in an error.
    fail(error_code::not_found, "no token has this id; list_tokens shows the ids");
  }
  const drop_token dropping{found->hash};
  co_await context.maintain(dropping);
  co_return info_of(*found);
}

OPERATION(revoke_token, "Withdraw a bearer token", owner, never, NEED(id, "The token's id"),
          FLAT(call))

task<identify_reply> perform(call_context& context, identify_request request) {
  const tokens_query search{sha256({request.token})};
  const auto found = co_await context.retrieve(search);
  if (found.empty() || found.front().expires_at <= context.shared().now()) {
    fail(error_code::not_found, "the token is unknown or revoked, or has expired");
  }
  co_return info_of(found.front());
}

OPERATION(identify, "Tell whose a bearer token is", owner, always, NEED(token), FLAT(call))

} // namespace memactor::detail
