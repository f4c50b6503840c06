#pragma once

// The contract between the runtime and its storage. Every method may be called from any thread, and
// fails by throwing `failure`.

#include "core/ledger/record.hpp"
#include "core/tiers/semantic_tier.hpp"
#include "persistence/node_registry.hpp"

#include <memactor/ledger.hpp>
#include <memactor/upkeep.hpp>

#include <functional>

namespace memactor::detail {

/// What one `read` may return.
inline constexpr std::size_t max_read_bytes = 4U << 20U;
inline constexpr std::size_t max_read_records = 4096;

/// A damaged number must not wrap around to a sound one.
inline seq_t stored_seq(std::uint64_t number) {
  return static_cast<seq_t>(std::min<std::uint64_t>(number, max_seq));
}

struct bank_head {
  bank_id bank = 0;
  seq_t seq = 0;
  digest hash{};
  bool operator==(const bank_head&) const = default;
};

struct bank_row {
  /// Its place in the order in which banks were made.
  std::uint64_t position = 0;
  bank_head head;
  digest genesis{};
  /// A random salt, then the name. Empty once the bank is erased.
  std::string salted_name;

  std::string name() const { return salted_name.substr(std::min(salt_bytes, salted_name.size())); }
};

/// Records to add to one bank, all or none, provided that its head is still `expected`.
struct append_batch {
  /// At seq 0 the bank is made, with this hash as its genesis.
  bank_head expected;
  /// Needed only to make the bank.
  std::string salted_name;
  std::vector<stored_record> records;
  /// The batch's copies, with each of their originals. It conflicts if an original has been erased.
  std::vector<std::pair<seq_t, record_address>> copies;
  /// The batch's erase records. Their targets' payloads, and all that the store derived from them,
  /// are destroyed in the same commit.
  std::vector<header> erasures;

  /// If it is not 0, the append is fenced unless this node owns the bank.
  std::uint64_t node = 0;
  /// From the conflict that this batch follows.
  std::shared_ptr<void> write_lease;

  std::size_t bytes() const;
};

enum class append_status : std::uint8_t {
  committed,
  /// The head has moved, or an original is erased. Nothing was written.
  conflict,
  /// Another node owns the bank. Nothing was written.
  fenced,
  /// Nothing was written.
  failed,
  /// It may have been written.
  unknown,
};

struct append_outcome {
  append_status status = append_status::failed;
  error problem{};
  /// Set if this caused the conflict.
  record_address erased_original{};
  /// After a conflict, keeps other processes from writing for as long as it is held, so that a
  /// slow writer is not overtaken for ever.
  std::shared_ptr<void> write_lease{};
};

struct stored_change {
  std::uint64_t position = 0;
  bank_id bank = 0;
  std::string header;
};

/// A stretch of the store's records, in commit order or against it.
struct change_range {
  /// It starts next to this one.
  std::uint64_t position = 0;
  std::size_t limit = 0;
  list_order order = list_order::oldest;
};

/// What still stands between hidden and purged.
struct purge_backlog {
  /// The erase records whose purge is not finished.
  std::vector<record_address> erasures;
  /// Copies whose original is erased.
  std::vector<record_address> copies;
};

struct stored_token {
  digest hash{};
  /// Empty for a token of the owner.
  std::string grantee;
  std::string label;
  timestamp created_at;
  timestamp expires_at = never;
  /// 0 for no limit.
  std::uint64_t requests_per_minute = 0;
};

/// These numbers are stored.
enum class derived_kind : std::uint8_t { checkpoint, embeddings };

/// Every bank's chain of records. It is the only truth.
class record_log {
public:
  virtual ~record_log() = default;

  /// Commits durably, and gives one outcome for each batch. One batch's conflict fails no other.
  virtual std::vector<append_outcome> append(std::span<const append_batch* const> batches,
                                             deadline until) = 0;

  /// Makes sure that what the bank shows is as durable as a commit. A commit whose outcome was
  /// unknown may be visible without that.
  virtual void confirm(bank_id) {}

  /// Bank 0 if there is no such bank. It reflects every commit that ended before the call.
  virtual bank_head head(std::string_view name) = 0;
  virtual std::optional<bank_row> bank(bank_id id) = 0;
  /// Those after `position`, erased ones included.
  virtual std::vector<bank_row> banks(std::uint64_t position, std::size_t limit) = 0;

  /// The records from `first` to `last`. It may stop early to bound memory, but not before the
  /// first.
  virtual std::vector<stored_record> read(bank_id bank, seq_t first, seq_t last) = 0;

  /// The records of that range for which `is_authority` holds, all of them.
  virtual std::vector<stored_record> read_authorities(bank_id bank, seq_t first, seq_t last) = 0;

  /// The unerased records of other banks that copy or quote one of these. `seqs` is ascending.
  virtual std::vector<record_address> copies_of(bank_id bank, std::span<const seq_t> seqs) = 0;

  /// All banks' headers.
  virtual std::vector<stored_change> changes(const change_range& range) = 0;
  virtual std::uint64_t last_change() = 0;

  /// Whether the bank was erased with `keep_copies`, so that nothing depends on its records.
  bool has_let_copies_go(bank_id id);
};

/// Index checkpoints and embeddings, which can all be made again from the log.
class derived_store {
public:
  virtual ~derived_store() = default;

  /// Does nothing if the bank has had an erasure after `made_at`, which the blob may not reflect.
  virtual void save_derived(bank_id bank, derived_kind kind, const derived_blob& blob,
                            seq_t made_at, deadline until) = 0;
  /// The first that starts within the range.
  virtual std::optional<derived_blob> first_derived(bank_id bank, derived_kind kind, seq_t from,
                                                    seq_t to) = 0;
  /// All of them in order, each with its first `bytes` or more.
  virtual std::vector<derived_blob> starts_of_derived(bank_id bank, derived_kind kind,
                                                      std::size_t bytes) = 0;
  virtual void drop_derived(bank_id bank, derived_kind kind, deadline until) = 0;
};

/// The server's bearer tokens.
class token_store {
public:
  virtual ~token_store() = default;

  virtual void save_token(const stored_token& token, deadline until) = 0;
  virtual void drop_token(const digest& hash, deadline until) = 0;
  /// The one with this hash, or all of them, oldest first.
  virtual std::vector<stored_token> tokens(const std::optional<digest>& hash) = 0;
};

/// Work on the store as a whole.
class store_upkeep {
public:
  virtual ~store_upkeep() = default;

  virtual purge_backlog backlog() = 0;
  /// Removes erased bytes from the store's own logs. True if every erasure so far is now purged.
  virtual bool purge(deadline until) = 0;

  /// Where erased bytes may still be after a purge.
  virtual std::optional<std::string> residue() const { return std::nullopt; }

  /// Each returns the resulting size in bytes.
  virtual std::uint64_t backup(const std::string& path) = 0;
  virtual std::uint64_t vacuum(deadline until) = 0;

  virtual std::vector<health_check> examine() = 0;
  virtual health_check durability() = 0;
};

/// A whole store.
class log_store : public record_log, public derived_store, public token_store, public store_upkeep {
public:
  /// Takes or renews `holder`'s claim on a job, for so many seconds by the store's clock; 0 gives
  /// it up. False if another holds it. A claim only saves work: nothing is correct because of one.
  virtual bool claim(const record_address& job, std::uint64_t holder, double seconds,
                     deadline until) = 0;

  /// Sets so much of the disk aside for erasing, where the store can.
  virtual void keep_reserve(std::uint64_t /*bytes*/) {}
  /// A secret of this store's own, which all its processes share.
  virtual std::string salt() const { return ""; }

  /// Set while a store across the network does not answer. It never waits.
  virtual std::optional<error> outage() { return std::nullopt; }
  /// Whether it is across a network, where it may have a standby.
  virtual bool is_remote() const { return false; }
  /// Null for a store that no cluster can share.
  virtual node_registry* registry() { return nullptr; }

  /// Lets go of files and connections. Nothing else may be called afterwards.
  virtual void close() = 0;

protected:
  /// What becomes of each batch when their joint commit has failed.
  std::vector<append_outcome> outcomes_after(const append_outcome& failed,
                                             std::span<const append_batch* const> batches,
                                             deadline until);
};

/// Opens or creates the store at a path or a PostgreSQL URL, or a throwaway one for `:memory:`.
std::shared_ptr<log_store> open_store(const std::string& location, deadline until);

} // namespace memactor::detail
