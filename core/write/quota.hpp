#pragma once

#include "core/ledger/bank_state.hpp"
#include <memactor/config.hpp>

namespace memactor::detail {

/// The refusal for a transaction whose records leave the bank past its quota. Erasing, undoing,
/// changing rights, and ending a claim or a session always pass.
std::optional<error> quota_refusal(const bank_state& after, std::span<const record_ptr> records,
                                   const limits_config& limits, std::string_view bank);

} // namespace memactor::detail
