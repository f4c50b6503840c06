#pragma once

#include "core/ledger/record.hpp"

namespace memactor::detail {

/// Stands for a name in a bank's state, which so holds none of the items' text. 0 means none.
using name_hash = std::uint64_t;

name_hash hash_name(bank_id bank, std::string_view name);
name_hash hash_fact_key(bank_id bank, std::string_view subject, std::string_view name);

/// Tells whether a note that is stored again under its `external_id` has changed.
struct note_digest {
  std::uint64_t text = 0;
  /// All else in its payload that a caller gives, but for its time.
  std::uint64_t rest = 0;

  bool operator==(const note_digest&) const = default;
};

note_digest digest_of_note(bank_id bank, const payload& body);

/// Where a grant stands in its table. Only the bank `*` has grants with a prefix.
std::string grant_key(std::string_view grantee, std::string_view bank_prefix);

/// The grantee and the prefix.
std::pair<std::string, std::string> split_grant_key(std::string_view key);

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
  /// A fact's key, a message's fingerprint, or a note's `external_id`.
  std::uint64_t identity = 0;
  std::vector<name_hash> tags{};
  /// A `grant_key`. Rights are matched on the name itself, never on a hash.
  std::string grantee{};
  /// Only for a note that has an `external_id`.
  note_digest contents{};
};

/// A record without its content. A bank's checkpoint is a run of these, so waking from it and
/// replaying the log are the same computation.
struct outline {
  header head;
  /// Absent once erased, and for a gap.
  std::optional<labels> known;
};

outline outline_of(bank_id bank, const record& full);
void write_outline(byte_writer& out, const outline& brief);
outline read_outline(byte_reader& in);

} // namespace memactor::detail
