#pragma once

// The text forms of ids and cursors. Callers treat them as opaque.

#include "core/ledger/record.hpp"

#include <charconv>
#include <memactor/call.hpp>

namespace memactor::detail {

inline constexpr std::uint64_t max_page_size = 1000;

bank_id new_bank_id();

std::string bank_id_text(bank_id bank);
std::string item_id(bank_id bank, seq_t seq);
std::string transaction_id(bank_id bank, seq_t first_seq);
std::vector<std::string> item_ids(bank_id bank, std::span<const seq_t> seqs);

/// Each gives an empty address for text that is no such id.
record_address parse_item_id(std::string_view text);
record_address parse_transaction_id(std::string_view text);

/// Checks the page's limit, and returns the position in its cursor.
std::optional<std::uint64_t> page_position(const page_options& page);

/// Nothing unless the whole text is one.
template <class Number>
std::optional<Number> whole_number(std::string_view text) {
  Number number = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (status != std::errc() || end != text.data() + text.size()) {
    return std::nullopt;
  }
  return number;
}

} // namespace memactor::detail
