#pragma once

#include "messages/ledger.hpp"
#include "persistence/glance.hpp"

namespace memactor::detail {

/// Adds a command's records to a transaction, or throws its error. False if the command was
/// prepared on a view that no longer holds. It runs again after each conflict with another process.
bool apply_command(transaction& writing, const command& what, const config& settings);

/// Whether it gives or takes rights.
bool changes_rights(const command& what);

/// Whether it is background work, which a node leaves to the bank's owner.
bool is_for_bank_owner(const write_request& request);

/// Whether it can be decided without knowing any of the bank's items.
bool ignores_items(const write_request& request);

/// What else such a request must know.
void add_needs(const write_request& request, bank_id bank, past_needs& needs);

} // namespace memactor::detail
