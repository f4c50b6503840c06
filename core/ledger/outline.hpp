#pragma once

#include "core/ledger/record.hpp"

namespace memactor::detail {

/// Stands for a name in a bank's state, which so holds none of the items' text. 0 means none.
using name_hash = std::uint64_t;

name_hash hash_name(bank_id bank, std::string_view name);
name_hash hash_fact_key(bank_id bank, std::string_view subject, std::string_view name);

/// What a bank's state needs from a payload.
struct labels {
  timestamp time{};
  double confidence = 1;
  bool pinned = false;
  bool has_vector = false;
  std::uint32_t tokens = 0;
  std::uint32_t traits = 0;
  name_hash author = 0;
  name_hash source = 0;
  name_hash session = 0;
  name_hash cycle = 0;
  name_hash subject = 0;
  /// A fact's key, or a message's fingerprint.
  std::uint64_t identity = 0;
  std::vector<name_hash> tags{};
  /// Rights are matched on the name itself, never on a hash.
  std::string grantee{};
};

/// A record without its content. A bank's checkpoint is a run of these, so waking from it and
/// replaying the log are the same computation.
struct outline {
  header head;
  /// Absent once erased.
  std::optional<labels> known;
};

outline outline_of(bank_id bank, const record& full);
void write_outline(byte_writer& out, const outline& brief);
outline read_outline(byte_reader& in);

} // namespace memactor::detail
