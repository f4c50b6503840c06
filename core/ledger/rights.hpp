#pragma once

#include "core/ledger/bank_state.hpp"

namespace memactor::detail {

/// The bank whose grants apply to every bank. It holds nothing else.
inline constexpr std::string_view every_bank = "*";

/// What one caller may do in one bank. The default is the store's owner.
struct access {
  bool owner = true;
  grant_terms terms{agent_role::admin, trust_level::verified, sensitivity_level::restricted};
  /// The grants on `*`. An agent has them here only for work that needs an admin.
  grant_table wildcard{};

  bool cleared_for(const entry& subject) const { return subject.sensitivity <= terms.clearance; }
};

/// The agent's grant on the longest prefix of the bank's name, or else on `*`. Null if it has none.
const grant_terms* inherited_grant(const grant_table& wildcard, std::string_view bank,
                                   const std::string& agent);

/// The one place where an agent's rights are decided. A grant on the bank overrides an inherited
/// one. Fails with `denied`, in words that do not tell whether the bank exists.
access authorize(std::string_view bank, const grant_table& own, const grant_table& wildcard,
                 const std::optional<std::string>& agent, agent_role needed);

/// The item or event that `id` names, in whatever state, if the caller is cleared for it; else 0.
seq_t find_record(const bank_state& state, const access& rights, std::string_view id);

/// The same, but it must stand and be unexpired. Fails with `not_found`.
seq_t require_standing(const bank_state& state, const access& rights, std::string_view id,
                       timestamp now);

[[noreturn]] void no_such_item(std::string_view id);

/// The ids of those items and events among `seqs` that the caller may know about.
std::vector<std::string> cleared_ids(const bank_state& state, const access& rights,
                                     std::span<const seq_t> seqs);

} // namespace memactor::detail
