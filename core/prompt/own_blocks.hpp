#pragma once

// Recognising what the runtime put into a prompt, when a client sends that prompt back.

#include "core/formats/message.hpp"
#include "core/ledger/record.hpp"

namespace memactor::detail {

/// Takes the runtime's blocks out of a message. False if nothing is left.
bool strip_own_blocks(message& parsed, bank_id bank);

bool holds_own_block(message sent, bank_id bank);

/// The fingerprint of what is left without those blocks.
std::uint64_t bare_fingerprint(message sent, bank_id bank);

} // namespace memactor::detail
