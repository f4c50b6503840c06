#include "core/ledger/rights.hpp"

#include "core/base/text.hpp"
#include "core/ledger/ids.hpp"

namespace memactor::detail {

const grant_terms* inherited_grant(const grant_table& wildcard, std::string_view bank,
                                   const std::string& agent) {
  // A grant on a prefix gives no say over the grants themselves.
  for (auto size = bank == every_bank ? 0 : bank.size(); size > 0; --size) {
    if (const auto* terms = wildcard.find(grant_key(agent, bank.substr(0, size)))) {
      return terms;
    }
  }
  return wildcard.find(agent);
}

access authorize(std::string_view bank, const grant_table& own, const grant_table& wildcard,
                 const std::optional<std::string>& agent, agent_role needed) {
  if (!agent) {
    return {};
  }
  const auto* terms = own.find(*agent);
  if (terms == nullptr) {
    terms = inherited_grant(wildcard, bank, *agent);
  }
  if (terms == nullptr) {
    fail(error_code::denied, "agent {} has no grant on bank {}", quoted(*agent), quoted(bank));
  }
  if (terms->role < needed) {
    fail(error_code::denied, "agent {} has the role {} on bank {}, and this needs {}",
         quoted(*agent), to_string(terms->role), quoted(bank), to_string(needed));
  }
  return {false, *terms, needed == agent_role::admin ? wildcard : grant_table()};
}

seq_t find_record(const bank_state& state, const access& rights, std::string_view id) {
  const auto [bank, seq] = parse_item_id(id);
  const bool exists = bank == state.id && seq != 0 && seq <= state.head();
  return exists && rights.cleared_for(state.at(seq)) ? seq : 0;
}

seq_t require_standing(const bank_state& state, const access& rights, std::string_view id,
                       timestamp now) {
  const auto seq = find_record(state, rights, id);
  if (seq == 0 || !has_lineage(state.at(seq).type) || !state.at(seq).stands_at(now)) {
    no_such_item(id);
  }
  return seq;
}

void no_such_item(std::string_view id) {
  fail(error_code::not_found, "this bank has no item {}", quoted(id));
}

std::vector<std::string> cleared_ids(const bank_state& state, const access& rights,
                                     std::span<const seq_t> seqs) {
  std::vector<std::string> ids;
  for (const auto seq : seqs) {
    if (has_lineage(state.at(seq).type) && rights.cleared_for(state.at(seq))) {
      ids.push_back(item_id(state.id, seq));
    }
  }
  return ids;
}

} // namespace memactor::detail
