// Queries that check and sign the chain.

#include "actors/retriever/queries.hpp"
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
      invalid("{} must be 64 hex digits", field_name{"public_key"});
    }
    return *key;
  }
  const auto path = signing_key_path(settings);
  const auto private_key = read_file(path);
  if (!private_key) {
    invalid("give {}: there is no signing key at '{}' to take it from", field_name{"public_key"},
            path);
  }
  return public_key_of(*private_key);
}

/// The chain, and then what is served from outside it.
verify_reply verify_whole(services& shared, bank_id bank,
                          const std::optional<signed_checkpoint>& witness) {
  auto report = verify_bank(*shared.store, bank, witness);
  const auto wrong =
      report.valid ? first_wrong_checkpoint(*shared.store, bank, shared.settings.search.language)
                   : 0;
  if (wrong != 0) {
    return {false, report.records, wrong,
            fmt::format("the index checkpoint that starts at record {} differs from the log; run "
                        "vacuum, then restart each process that has the bank open",
                        wrong)};
  }
  return report;
}

verify_reply verify_named(services& shared, const verify_request& request) {
  const auto head = shared.store->head(request.bank.value());
  if (head.bank == 0) {
    fail(error_code::not_found, "there is no bank {}", quoted(request.bank.value()));
  }
  if (const auto& witness = request.checkpoint) {
    if (!is_signed_by(*witness, trusted_key(shared.settings, request))) {
      return {false, head.seq, witness->seq,
              "the checkpoint was not signed by this key, or was changed since"};
    }
    if (witness->bank_id != bank_id_text(head.bank)) {
      return {false, head.seq, 1, "the checkpoint belongs to another chain"};
    }
  }
  return verify_whole(shared, head.bank, request.checkpoint);
}

/// Calls `broken` with the report on each chain that does not verify. Returns the record count.
std::uint64_t verify_all(services& shared, const std::function<void(verify_reply)>& broken) {
  std::uint64_t records = 0;
  for_each_bank(*shared.store, 0, [&](const bank_row& row) {
    auto report = verify_whole(shared, row.head.bank, std::nullopt);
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

health_check check_erasures(log_store& store) {
  if (const auto owed = store.backlog().erasures.size(); owed != 0) {
    return {"erasure", false, fmt::format("{} forgets are hidden, but not yet purged", owed)};
  }
  if (const auto residue = store.residue()) {
    return {"erasure", true, "every forget is hidden; the bytes may remain in " + *residue};
  }
  return {"erasure", true, "every forget is purged"};
}

} // namespace

template <>
verify_reply answer(const query_sources& from, const verify_query& asked) {
  if (asked.request.bank) {
    return verify_named(from.shared, asked.request);
  }
  verify_reply first_broken;
  const auto records = verify_all(from.shared, [&](const verify_reply& report) {
    if (first_broken.valid) {
      first_broken = report;
    }
  });
  first_broken.records = records;
  return first_broken;
}

template <>
std::vector<bank_id> answer(const query_sources& from, const wrong_checkpoints_query&) {
  std::vector<bank_id> banks;
  for_each_bank(from.store(), 0, [&](const bank_row& row) {
    // A damaged log is no judge of its checkpoints.
    const auto wrong = attempt([&] {
      return first_wrong_checkpoint(from.store(), row.head.bank,
                                    from.shared.settings.search.language);
    });
    if (wrong && *wrong != 0 && verify_bank(from.store(), row.head.bank, std::nullopt).valid) {
      banks.push_back(row.head.bank);
    }
    return true;
  });
  return banks;
}

template <>
checkpoint_reply answer(const query_sources& from, const checkpoint_query&) {
  const auto& state = *from.bank().view->state;
  const auto made = sign_head(state.id, state.head(), state.hash, from.bank().now,
                              signing_key(from.shared.settings));
  return {made, made.public_key};
}

/// It leaves `healthy` to the operation, which has more to check.
template <>
doctor_reply answer(const query_sources& from, const doctor_query&) {
  doctor_reply reply{.healthy = false, .checks = from.store().examine()};
  const auto before = reply.checks.size();
  const auto records = verify_all(from.shared, [&](const verify_reply& report) {
    reply.checks.push_back({"chain", false, report.reason.value_or("")});
  });
  if (reply.checks.size() == before) {
    reply.checks.push_back({"chain", true, fmt::format("all {} records verify", records)});
  }
  reply.checks.push_back(check_erasures(from.store()));
  return reply;
}

} // namespace memactor::detail
