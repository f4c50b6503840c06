#pragma once

// Finding memactor's own output within a message, so that it is erased with what it shows.

#include "core/read/reader.hpp"

namespace memactor::detail {

/// The items, of any bank, that a text shows as a tool's reply does, or as a block of a prompt
/// does. Those of the reader's bank exist, and the caller is cleared for them.
std::vector<record_address> items_quoted_in(const reader& bank, std::string_view text,
                                            message_role role);

} // namespace memactor::detail
