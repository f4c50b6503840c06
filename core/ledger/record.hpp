#pragma once

// One link of a bank's chain. docs/reference/format.md describes the bytes.

#include "core/base/bytes.hpp"
#include "core/base/crypto.hpp"
#include "core/base/time.hpp"

#include <memory>

namespace memactor::detail {

/// A record's place in its bank, from 1. 0 means none.
using seq_t = std::uint32_t;
/// Random, so that ids stay the same when a bank moves to another store. 0 means none.
using bank_id = std::uint64_t;

inline constexpr seq_t max_seq = std::numeric_limits<seq_t>::max() - 1;
inline constexpr std::size_t salt_bytes = 16;

/// These numbers are stored. The first four equal those of `item_kind`.
enum class record_type : std::uint8_t {
  note,
  message,
  fact,
  summary,
  event,
  pin,
  unpin,
  promote,
  supersede,
  expire,
  stale,
  close_session,
  clear_working,
  prompt,
  rollback,
  erase,
  erase_bank,
  grant,
  revoke,
  claim,
  renew_claim,
  release_claim,
  finish_claim,
  lapse,
  /// A trace event that `audit.keep_events` has kept.
  trace,
};

std::string_view to_string(record_type type);

inline bool is_item(record_type type) { return type <= record_type::summary; }
/// Whether its `refs` are the sources it derives from. Any other record's are its targets.
inline bool has_lineage(record_type type) { return type <= record_type::event; }
/// Whether it sets a flag on its targets.
inline bool is_mark(record_type type) {
  return type >= record_type::pin && type <= record_type::stale;
}
inline bool is_erasure(record_type type) {
  return type == record_type::erase || type == record_type::erase_bank;
}
inline bool is_right(record_type type) {
  return type == record_type::grant || type == record_type::revoke;
}
/// Whether it starts, prolongs or ends a claim. Its one target is the task.
inline bool is_about_claim(record_type type) {
  return type >= record_type::claim && type <= record_type::lapse;
}
/// Whether it takes a place in its session's history.
inline bool is_turn(record_type type) { return type <= record_type::message; }

/// Whether it undoes, erases or changes rights. A store can find these without reading the others.
inline bool is_authority(record_type type) {
  return type >= record_type::rollback && type <= record_type::revoke;
}

/// How an item follows on from an earlier one. These numbers are stored.
enum class succession : std::uint8_t {
  none,
  /// A new version with other text.
  revised,
  /// A new version with the same text.
  relabelled,
  /// The same turn, written again to keep its place after a revised message.
  moved,
  /// The same message, which a client sent again after an edit.
  resent,
  /// It holds nothing, and keeps the place of a message that is gone.
  gap,
};

inline bool is_revision(succession how) {
  return how == succession::revised || how == succession::relabelled;
}

/// A revision comes right after the record that supersedes its old version.
inline seq_t supersession_before(seq_t revision) { return revision - 1; }

/// Whether both are versions of one item.
inline bool is_new_version(succession how) { return is_revision(how) || how == succession::moved; }

struct record_address {
  bank_id bank = 0;
  seq_t seq = 0;
  auto operator<=>(const record_address&) const = default;
};

/// A digest of the bank, the agent and the caller's key.
using request_key = std::array<std::uint64_t, 2>;

/// What outlives erasure: structure, and none of the caller's text.
struct header {
  record_type type = record_type::note;
  seq_t seq = 0;
  /// The seq of its transaction's first record.
  seq_t transaction = 0;
  timestamp committed_at{};
  trust_level trust = trust_level::external;
  sensitivity_level sensitivity = sensitivity_level::public_;
  timestamp expires_at = never;
  /// The seq of the first record that named this session.
  seq_t session = 0;
  /// A fact's first version, an event's parent, a summary's first turn, the transaction that a
  /// rollback undoes, the claim that a record renews or ends, or the turn whose prompt a prompt
  /// record gives.
  seq_t anchor = 0;
  /// A fact's version, a summary's depth, a message's format and role, the last turn that an
  /// extraction of facts has read, or 1 if the erasure of a bank keeps its copies.
  std::uint32_t version = 0;
  timestamp valid_from{};
  /// Ascending.
  std::vector<seq_t> refs{};
  std::optional<request_key> key{};
  record_address copied_from{};
  /// The items of other banks whose text it repeats. Erasing one of them erases it.
  std::vector<record_address> quotes{};
  succession follows_as = succession::none;
  /// The item that it follows on from. A gap may have none.
  seq_t predecessor = 0;
  /// For a claim or its renewal.
  timestamp lease_ends{};
  /// Which of a `transact`'s writes made it, from 0.
  std::uint32_t step = 0;
  /// On the last message of a `sync`: the `prompt_outline` of the prompt that followed.
  std::string prompt{};
  std::uint64_t payload_size = 0;
  digest payload_digest{};

  seq_t first_fact_version() const { return anchor; }
  std::uint32_t fact_version() const { return version; }
  seq_t parent_event() const { return anchor; }
  std::uint32_t summary_depth() const { return version; }
  bool keeps_copies() const { return type == record_type::erase_bank && version == 1; }

  /// The records of other banks that it must not outlive.
  std::vector<record_address> originals() const {
    auto all = quotes;
    if (copied_from.bank != 0) {
      all.push_back(copied_from);
    }
    return all;
  }
};

/// The call that made a transaction, for its trace events.
struct call_stamp {
  /// 0 for the runtime's own work.
  std::uint64_t id = 0;
  /// Empty if there is no stamp.
  std::string op{};
  /// 16 bytes, or none.
  std::string trace_id{};
  /// From the start of the call until the ledger decided it.
  std::uint64_t elapsed_micros = 0;
};

/// What erasure destroys. An empty name is an absent one.
struct payload {
  std::string salt{};
  std::string author{};
  std::string cycle{};
  std::string request_digest{};
  std::string text{};
  bool text_is_object = false;
  std::string source{};
  std::string session{};
  std::vector<std::string> tags{};
  /// JSON text.
  std::string metadata{};
  timestamp time{};
  double confidence = 1;
  bool pinned = false;
  std::uint32_t tokens = 0;
  /// Which token counter gave `tokens`; 0 is the built-in one.
  std::uint32_t counter = 0;
  std::vector<float> vector{};
  /// A fact's subject, or a grant's grantee.
  std::string subject{};
  /// A fact's name, a note's `external_id`, or the prefix of the banks that a grant is for.
  std::string name{};
  std::vector<seq_t> links{};
  /// JSON text: a fact's value, a provider's message, an event's fields or a forget's reason. For a
  /// prompt record, its fields.
  std::string detail{};
  /// A flag that depends on the type, or a grant's role.
  std::uint32_t traits = 0;
  std::uint64_t fingerprint = 0;
  /// Only on a transaction's first record.
  call_stamp call{};
};

/// The source of an item for which neither the caller nor an agent gave one.
inline constexpr std::string_view unknown_source = "unknown";

/// The `traits` of a summary that was extracted because no model could be reached.
inline constexpr std::uint32_t stopgap_summary = 1;
/// The `traits` of any other hand-over that the built-in summariser wrote.
inline constexpr std::uint32_t built_in_summary = 2;
/// The `traits` of a note that merges its sources.
inline constexpr std::uint32_t merged_note = 1;
/// The `traits` of a note that is a copy of a message or a summary.
inline constexpr std::uint32_t copied_message = 2;
/// The `traits` of a fact that was written with an expected version.
inline constexpr std::uint32_t checked_fact = 1;

struct record {
  header head;
  /// Absent once erased.
  std::optional<payload> body;
  digest hash{};
};
using record_ptr = std::shared_ptr<const record>;

/// A record as a store holds it. An erased payload is empty or all zeros.
struct stored_record {
  seq_t seq = 0;
  std::string header;
  std::string payload;
  digest hash{};
};

/// A header without its payload's digest, which comes last.
void write_header(byte_writer& out, const header& head);
header read_header(byte_reader& in);

/// Fills in the record's payload size, payload digest and hash.
stored_record seal(record& unsealed, const digest& previous);

/// Checks the payload against its header, and fails with `corrupt`.
record unseal(const stored_record& stored);

/// Checks that `stored` is the record after `previous`, and fails with `corrupt`.
void check_link(const stored_record& stored, seq_t expected_seq, const digest& previous);

bool is_blank_payload(std::string_view bytes);

/// The hash that a bank's first record follows. It ties the chain to the bank's salted name.
digest genesis_hash(bank_id bank, std::string_view salted_name);

/// Where readers get the payloads that a view does not hold.
class record_source {
public:
  virtual ~record_source() = default;
  virtual record_ptr load(bank_id bank, seq_t seq) = 0;
};

} // namespace memactor::detail
