// Queries of the store itself.

#include "actors/retriever/queries.hpp"
#include "core/base/text.hpp"
#include "core/ledger/ids.hpp"
#include "core/write/undo.hpp"
#include "persistence/replay.hpp"

namespace memactor::detail {

template <>
bank_head answer(const query_sources& from, const stored_head_query& asked) {
  return from.store().head(asked.bank);
}

template <>
std::string answer(const query_sources& from, const bank_name_query& asked) {
  return from.store().bank(asked.bank).value().name();
}

template <>
std::vector<bank_row> answer(const query_sources& from, const named_banks_query& asked) {
  std::vector<bank_row> rows;
  for_each_bank(from.store(), asked.position, [&](const bank_row& row) {
    if (!row.salted_name.empty() && row.name() != every_bank) {
      rows.push_back(row);
    }
    return rows.size() <= max_page_size;
  });
  return rows;
}

template <>
nothing answer(const query_sources& from, const durability_query& asked) {
  from.store().confirm(asked.bank);
  return {};
}

template <>
digest answer(const query_sources& from, const repeat_query& asked) {
  from.store().confirm(asked.bank);
  std::vector<record_ptr> loaded;
  std::vector<const record*> records;
  for (auto seq = asked.first; seq <= asked.last; ++seq) {
    loaded.push_back(from.shared.records.load(asked.bank, seq));
    records.push_back(loaded.back().get());
  }
  // Once a part of it is erased, the request can no longer be compared.
  const bool is_whole =
      std::ranges::all_of(records, [](const record* each) { return each->body.has_value(); });
  if (is_whole && records.front()->body.value().request_digest !=
                      salted_request_digest(asked.request, records)) {
    fail(error_code::conflict, "this key was already used for a different request");
  }
  return records.back()->hash;
}

template <>
std::vector<stored_token> answer(const query_sources& from, const tokens_query& asked) {
  return from.store().tokens(asked.hash);
}

template <>
purge_backlog answer(const query_sources& from, const backlog_query&) {
  return from.store().backlog();
}

/// The record is in the bank, or in the tombstone of an erased one.
template <>
record_ptr answer(const query_sources& from, const erasure_query& asked) {
  const auto& id = asked.request.transaction;
  const auto& state = *from.bank().view->state;
  const auto [bank, seq] = parse_transaction_id(id);
  const auto row = from.store().bank(bank);
  // A grant on a new bank of the same name gives no rights over the old one.
  const bool may_see_tombstones = from.bank().rights.owner || state.head() == 0;
  const bool is_in_tombstone =
      row && row->salted_name.empty() && may_see_tombstones && seq > 0 && seq <= row->head.seq;
  auto found =
      from.shared.records.load(bank, is_in_tombstone ? seq : require_transaction(state, id));
  if (!is_erasure(found->head.type)) {
    fail(error_code::not_found, "the transaction {} is not a forget", quoted(id));
  }
  return found;
}

template <>
backup_reply answer(const query_sources& from, const backup_query& asked) {
  return {from.store().backup(asked.request.to)};
}

template <>
cluster_reply answer(const query_sources& from, const cluster_query& asked) {
  const auto& page = asked.request.page;
  const auto position = page_position(page).value_or(0);
  cluster_reply reply;
  reply.durability = from.store().durability().detail;
  auto* const registry = from.store().registry();
  if (registry == nullptr) {
    return reply;
  }
  const auto counted = registry->shares();
  std::map shares(counted.begin(), counted.end());
  for (const auto& node : registry->nodes()) {
    reply.nodes.push_back({.id = bank_id_text(node.id),
                           .address = node.address,
                           .started_at = node.started_at,
                           .lease_seconds_left = std::max(node.lease_seconds_left, 0.0),
                           .alive = node.lease_seconds_left > 0,
                           .draining = node.draining,
                           .banks = shares[node.id]});
  }
  for (const auto& bank : registry->placements(position, page.limit + 1)) {
    if (reply.banks.size() == page.limit) {
      reply.cursor = std::to_string(bank.position - 1);
      break;
    }
    const auto node = bank.node != 0 ? std::optional(bank_id_text(bank.node)) : std::nullopt;
    reply.banks.push_back({bank.name, node, bank.epoch});
  }
  return reply;
}

} // namespace memactor::detail
