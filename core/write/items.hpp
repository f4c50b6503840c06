#pragma once

// Turning what a caller gives into item records.

#include "core/ledger/transaction.hpp"

#include <memactor/config.hpp>
#include <memactor/facts.hpp>
#include <memactor/ledger.hpp>

#include <unordered_map>

namespace memactor::detail {

/// An item that is checked and counted, but has no place in a bank yet. Drafts are made on the
/// caller's thread, which keeps that work and the user's token counter out of the ledger.
struct item_draft {
  record_type type = record_type::note;
  payload body{};
  /// Refused if above the agent's ceiling.
  std::optional<trust_level> trust{};
  /// Used without `trust`, and lowered to the ceiling.
  trust_level usual_trust = trust_level::inferred;
  sensitivity_level sensitivity = sensitivity_level::internal;
  std::optional<timestamp> time{};
  std::optional<timestamp> valid_from{};
  timestamp expires_at = never;
  std::vector<std::string> derived_from{};
  std::vector<std::string> links{};
  record_address copied_from{};
  /// A message's packed traits.
  std::uint32_t version = 0;
  /// Sources that the runtime found itself, which may have been superseded.
  std::vector<seq_t> sources{};
  std::vector<record_address> quotes{};
  succession follows_as = succession::none;
  seq_t predecessor = 0;
};

/// The ids that earlier items of an import had in the bank they came from.
using former_ids = std::unordered_map<std::string_view, seq_t>;

std::uint32_t counter_id(const token_counter& counter);
std::uint32_t count_tokens(const token_counter& counter, std::string_view text);

item_draft draft_note(const item_content& content, const item_attributes& with,
                      const config& settings);
item_draft draft_fact(const set_fact_request& request, const config& settings);

/// A copy for another bank. It leaves behind the ids that mean nothing there.
item_draft draft_copy(bank_id from, const record& original, const config& settings);

/// Fails with `too_large` past the item limit.
void check_item_size(std::size_t bytes, const config& settings);

/// `name=value`, on one line.
std::string fact_text(std::string_view name, const boost::json::value& value);

/// Lowers the trust, raises the sensitivity and shortens the life of `head` to its sources' worst.
void inherit(header& head, const bank_state& state, std::vector<seq_t> sources);

/// An item's two halves, before its session, fact or summary gives it a place.
record resolve_draft(const transaction& writing, const item_draft& draft,
                     const former_ids& former = {});

/// Places the item, and adds it.
seq_t add_resolved(transaction& writing, record resolved);

inline seq_t add_item(transaction& writing, const item_draft& draft,
                      const former_ids& former = {}) {
  return add_resolved(writing, resolve_draft(writing, draft, former));
}

/// Keeps the place of a message that is gone. `traits` are that message's, packed.
void add_gap(transaction& writing, seq_t session, std::uint32_t traits, seq_t predecessor);

/// Fails if the attributes have an `external_id`.
void refuse_external_id(const item_attributes& with);

/// Fails with `conflict` unless the fact's current version is the expected one.
void check_fact_version(const transaction& writing, const set_fact_request& request);

} // namespace memactor::detail
