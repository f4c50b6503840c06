#pragma once

// Which banks a call is for, and which of them its caller may reach.

#include "runtime/call_context.hpp"

namespace memactor::detail {

/// Exactly one of these is given.
struct bank_choice {
  std::optional<std::string> bank;
  std::vector<std::string> banks;
  std::optional<std::string> prefix;
};

struct chosen_bank {
  std::string name;
  /// Its place in the order, which stays as other banks come and go.
  std::uint64_t position = 0;
};

/// The banks that are named, or those in the store that have the prefix.
task<std::vector<chosen_bank>> choose_banks(const call_context& context, bank_choice choice);

/// Nothing if the caller lacks the role on that bank.
task<std::optional<bank_snapshot>> view_if_allowed(const call_context& context, std::string bank,
                                                   agent_role needs = agent_role::read);

} // namespace memactor::detail
