#pragma once

#include "core/base/shared_map.hpp"
#include "core/base/shared_value.hpp"
#include "core/ledger/outline.hpp"

#include <memactor/rights.hpp>
#include <mutex>

namespace memactor::detail {

/// The fields that many records share. Equal ones are mostly kept once.
struct entry_profile {
  timestamp expires_at = never;
  double confidence = 1;
  name_hash source = 0;
  name_hash author = 0;
  seq_t retracted_at = 0;
  seq_t erased_at = 0;

  bool operator==(const entry_profile&) const = default;
};

/// The fields that few records have.
struct entry_extra {
  std::vector<seq_t> refs{};
  std::vector<name_hash> tags{};
  name_hash cycle = 0;
  name_hash subject = 0;
  std::uint64_t identity = 0;
  /// These two are kept for facts only.
  timestamp committed_at{};
  timestamp valid_from{};
  seq_t anchor = 0;
  std::uint32_t version = 0;
  std::uint32_t traits = 0;
  seq_t predecessor = 0;
};

/// What mark records have said about an item.
struct item_marks {
  bool pinned : 1 = false;
  bool promoted : 1 = false;
  /// Revised, on an abandoned branch of its session, or replaced by a better summary.
  bool superseded : 1 = false;
  bool expired : 1 = false;
  bool stale : 1 = false;
};

/// What a bank remembers of one record without reading the store.
struct entry {
  timestamp time{};
  shared_value<entry_profile> profile{};
  shared_value<entry_extra> rare{};
  seq_t transaction = 0;
  seq_t session = 0;
  /// The turn before this one in its session.
  seq_t previous = 0;
  /// The standing summary or merged note that was made from it.
  seq_t covered_by = 0;
  std::uint32_t tokens = 0;
  /// What it counts for against a quota. 0 once it is erased.
  std::uint32_t stored_bytes = 0;
  record_type type = record_type::note;
  trust_level trust = trust_level::external;
  sensitivity_level sensitivity = sensitivity_level::public_;
  item_marks marks{};
  succession follows_as = succession::none;
  /// Its payload is gone, or it is a gap. A replay learns this before it reaches the erase record.
  bool blank : 1 = false;
  bool born_pinned : 1 = false;
  bool has_vector : 1 = false;
  bool ever_marked : 1 = false;
  /// Its header has the outline of a prompt.
  bool prompted : 1 = false;
  /// A fact with less trust than some earlier version. Only such a fact can be contradicted.
  bool is_outranked : 1 = false;

  timestamp expires_at() const { return profile->expires_at; }
  double confidence() const { return profile->confidence; }
  name_hash source() const { return profile->source; }
  name_hash author() const { return profile->author; }
  seq_t retracted_at() const { return profile->retracted_at; }
  seq_t erased_at() const { return profile->erased_at; }
  seq_t predecessor() const { return rare->predecessor; }

  // A header's `anchor` and `version`, by what they mean for each type of record.
  seq_t first_fact_version() const { return rare->anchor; }
  std::uint32_t fact_version() const { return rare->version; }
  seq_t summary_first_turn() const { return rare->anchor; }
  std::uint32_t summary_depth() const { return rare->version; }
  seq_t prompted_turn() const { return rare->anchor; }
  seq_t last_extracted_turn() const { return rare->version; }
  const entry_extra& extra() const { return *rare; }
  bool withdrawn() const { return retracted_at() != 0 || marks.superseded; }
  /// Part of the bank's present, as far as the log says. `stands_at` also asks the clock.
  bool standing() const { return !blank && !withdrawn() && !marks.expired; }
  bool stands_at(timestamp now) const { return standing() && expires_at() > now; }
};

struct session_state {
  name_hash name = 0;
  /// How many unerased records carry the name. At 0 the name is forgotten.
  std::uint32_t named_by = 0;
  seq_t last_turn = 0;
  /// The newest record that added, removed or restored a turn.
  seq_t changed_at = 0;
  seq_t closed_at = 0;
  seq_t cleared_at = 0;
};

/// A timeline that is worked out when it is first read, so that a run of backdated versions costs
/// one sort. The states that share it agree on all that it depends on.
struct deferred_timeline {
  std::once_flag once;
  std::atomic<bool> is_known = false;
  shared_vector<seq_t> timeline;
};

/// Every version of one subject and name.
struct fact_line {
  name_hash name = 0;
  std::uint32_t named_by = 0;
  /// Of all its versions, whatever has become of them.
  trust_level most_trust = trust_level::external;
  shared_vector<seq_t> versions{};
  /// The versions that hold, one after the other, unless `deferred` is set. Use `current_timeline`.
  shared_vector<seq_t> timeline{};
  std::shared_ptr<deferred_timeline> deferred{};
};

/// What claims have made of one item, through all its versions.
struct task_history {
  /// The newest claim. It holds for as long as it has a lease.
  seq_t claim = 0;
  /// The record that finished it, or 0.
  seq_t done_at = 0;
  std::uint32_t attempts = 0;
};

struct grant_terms {
  agent_role role = agent_role::read;
  trust_level max_trust = trust_level::external;
  sensitivity_level clearance = sensitivity_level::public_;
};
using grant_table = shared_map<std::string, grant_terms>;

struct request_key_hash {
  std::size_t operator()(const request_key& key) const { return key[0]; }
};

/// Everything that decisions need to know about a bank. A copy shares all that neither side
/// changes.
struct bank_state {
  bank_id id = 0;
  digest hash{};
  /// The whole bank is erased, and takes no more records.
  bool erased = false;
  bool has_erasures = false;
  shared_vector<entry> entries{};
  shared_map<seq_t, session_state> sessions{};
  shared_map<name_hash, seq_t> session_numbers{};
  shared_map<seq_t, fact_line> facts{};
  shared_map<name_hash, seq_t> fact_numbers{};
  /// The lines that each subject has had, in no order and perhaps twice.
  shared_map<name_hash, shared_vector<seq_t>> subject_lines{};
  shared_map<request_key, seq_t, request_key_hash> keys{};
  grant_table grants{};
  /// For each `external_id`, the unerased notes that have it, ascending.
  shared_map<name_hash, shared_vector<seq_t>> named_notes{};
  shared_map<seq_t, note_digest> note_digests{};
  /// The records that have sources, ascending.
  shared_vector<seq_t> derived{};
  /// The records that have a predecessor, ascending.
  shared_vector<seq_t> successors{};
  /// The mark, close and clear records, ascending.
  shared_vector<seq_t> marks{};
  /// By the item's first version.
  shared_map<seq_t, task_history> tasks{};
  /// When each claim lapses that no record has ended.
  shared_map<seq_t, timestamp> leases{};
  /// The newest rollback. Nothing else brings an older item back, or reopens a task that is done.
  seq_t last_rollback = 0;
  /// The sum over its entries.
  std::uint64_t stored_bytes = 0;

  seq_t head() const { return static_cast<seq_t>(entries.size()); }
  const entry& at(seq_t seq) const { return entries[seq - 1]; }
  /// 0 if there is no such session.
  seq_t session_number(std::string_view name) const { return session_numbers[hash_name(id, name)]; }
  seq_t first_version(seq_t seq) const;
  /// The version of its task that a claim was made on.
  seq_t claimed_item(seq_t claim) const { return at(claim).extra().refs.at(0); }
  /// The seq after the last record of the transaction that starts at `first`.
  seq_t transaction_end(seq_t first) const;
};
using state_ptr = std::shared_ptr<const bank_state>;

/// A bank of which only the head is known. It can take only records that refer to no item before
/// them. Their sessions and their agents' grants must be put in first.
inline bank_state state_without_past(bank_id id, seq_t head, const digest& hash) {
  return {.id = id, .hash = hash, .entries = shared_vector<entry>::skipping(head)};
}

/// Moves the state on by one record. The caller keeps `hash` current.
void apply(bank_state& state, const outline& next);

/// Does nothing unless the record is a grant or a revocation.
void apply_right(grant_table& grants, const header& head, const labels& known);

/// For a record that was applied before its payload had a size.
void count_sealed_payload(bank_state& state, const header& sealed);

/// An item's marks as they stood when the bank's head was `at`.
item_marks marks_at(const bank_state& state, seq_t seq, seq_t at);
bool withdrawn_at(const bank_state& state, seq_t seq, seq_t at);

} // namespace memactor::detail
