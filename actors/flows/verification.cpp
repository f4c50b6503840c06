// Operations that check the chain. For the store's owner they go around the ledger, so that they
// work on a bank too damaged to wake.

#include "actors/flows/flows.hpp"
#include "core/base/text.hpp"
#include "core/ledger/ids.hpp"
#include "core/ledger/verifier.hpp"
#include "persistence/files.hpp"
#include "persistence/replay.hpp"
#include "persistence/signing_key.hpp"

namespace memactor::detail {
namespace {

std::string trusted_key(const config& settings, const verify_request& request) {
  if (request.public_key) {
    const auto key = from_hex(*request.public_key);
    if (!key || key->size() != sizeof(digest)) {
      invalid("'public_key' must be 64 hex digits");
    }
    return *key;
  }
  const auto path = signing_key_path(settings);
  const auto private_key = read_file(path);
  if (!private_key) {
    invalid("give 'public_key': there is no signing key at '{}' to take it from", path);
  }
  return public_key_of(*private_key);
}

verify_reply verify_named(environment& env, const verify_request& request) {
  const auto head = env.store->head(request.bank.value());
  if (head.bank == 0) {
    fail(error_code::not_found, "there is no bank {}", quoted(request.bank.value()));
  }
  if (const auto& witness = request.checkpoint) {
    if (!is_signed_by(*witness, trusted_key(env.settings, request))) {
      return {false, head.seq, witness->seq,
              "the checkpoint was not signed by this key, or was changed since"};
    }
    if (witness->bank_id != bank_id_text(head.bank)) {
      return {false, head.seq, 1, "the checkpoint belongs to another chain"};
    }
  }
  return verify_bank(*env.store, head.bank, request.checkpoint);
}

/// Calls `broken` with the report on each chain that does not verify. Returns the record count.
std::uint64_t verify_all(log_store& store, const std::function<void(verify_reply)>& broken) {
  std::uint64_t records = 0;
  for_each_bank(store, 0, [&](const bank_row& row) {
    auto report = verify_bank(store, row.head.bank, std::nullopt);
    records += report.records;
    if (!report.valid) {
      const auto name = row.salted_name.empty() ? bank_id_text(row.head.bank) : quoted(row.name());
      report.reason = fmt::format("bank {}: {}", name, report.reason.value_or(""));
      broken(std::move(report));
    }
    return true;
  });
  return records;
}

doctor_reply examine(log_store& store) {
  doctor_reply reply{true, store.examine()};
  const auto before = reply.checks.size();
  const auto records = verify_all(store, [&](const verify_reply& report) {
    reply.checks.push_back({"chain", false, report.reason.value_or("")});
  });
  if (reply.checks.size() == before) {
    reply.checks.push_back({"chain", true, fmt::format("all {} records verify", records)});
  }
  const auto owed = store.backlog().erasures.size();
  reply.checks.push_back(
      {"erasure", owed == 0,
       owed == 0 ? store.residue()
                       ? "every forget is hidden; the bytes may remain in " + *store.residue()
                       : "every forget is purged"
                 : fmt::format("{} forgets are hidden, but not yet purged", owed)});
  reply.healthy = std::ranges::all_of(reply.checks, &health_check::ok);
  return reply;
}

} // namespace

task<verify_reply> perform(flow& context, const verify_request& request) {
  if (request.public_key && !request.checkpoint) {
    invalid("'public_key' needs a 'checkpoint' to check");
  }
  if (request.bank) {
    if (request.call.agent) {
      co_await context.view(*request.bank);
    }
    co_return co_await context.retrieve([&] { return verify_named(context.env, request); });
  }
  context.require_owner();
  if (request.checkpoint) {
    invalid("'checkpoint' needs a 'bank' to check");
  }
  co_return co_await context.retrieve([&] {
    verify_reply reply;
    const auto records = verify_all(*context.env.store, [&](const verify_reply& report) {
      reply = reply.valid ? report : reply;
    });
    reply.records = records;
    return reply;
  });
}

task<checkpoint_reply> perform(flow& context, const checkpoint_request& request) {
  const auto snapshot = co_await context.view(request.bank);
  const auto& state = *snapshot.view->state;
  require_bank(state, request.bank);
  co_return co_await context.retrieve([&] {
    const auto made = sign_head(state.id, state.head(), state.hash, snapshot.now,
                                signing_key(context.env.settings));
    return checkpoint_reply{made, made.public_key};
  });
}

task<doctor_reply> perform(flow& context, const doctor_request&) {
  context.require_owner();
  co_await finish_purges(context.env);
  auto& env = context.env;
  auto reply = co_await context.retrieve([&] { return examine(*env.store); });
  if (env.consults_models()) {
    const auto models = co_await context.consult([&] {
      constexpr double probe_seconds = 20;
      const auto now = deadline::clock::now();
      const auto until = std::min(after_seconds(probe_seconds), now + (context.until() - now) / 2);
      auto health = env.models.check(until, env.closing());
      std::ranges::move(env.searchers.check(until, env.closing()), std::back_inserter(health));
      return health;
    });
    for (const auto& [name, trouble] : models) {
      reply.checks.push_back(
          {"model", !trouble, fmt::format("{}: {}", name, trouble.value_or("it answers"))});
      reply.healthy = reply.healthy && !trouble;
    }
  }
  co_return reply;
}

} // namespace memactor::detail
