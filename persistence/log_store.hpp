#pragma once

// The contract between the runtime and its storage. Every method may be called from any thread, and
// fails by throwing `failure`.

#include "core/ledger/record.hpp"
#include "core/tiers/semantic_tier.hpp"

#include <memactor/upkeep.hpp>

#include <functional>

namespace memactor::detail {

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
  /// The batch's copies, each with its original. It conflicts if an original has been erased.
  std::vector<std::pair<seq_t, record_address>> copies;
  /// The batch's erase records. Their targets' payloads, and all that the store derived from them,
  /// are destroyed in the same commit.
  std::vector<header> erasures;

  /// From the conflict that this batch follows.
  std::shared_ptr<void> precedence;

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
  std::shared_ptr<void> precedence{};
};

struct stored_change {
  std::uint64_t position = 0;
  bank_id bank = 0;
  std::string header;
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
};

class log_store {
public:
  virtual ~log_store() = default;

  /// Commits durably, and gives one outcome for each batch. One batch's conflict fails no other.
  virtual std::vector<append_outcome> append(std::span<const append_batch* const> batches,
                                             deadline until) = 0;

  /// Bank 0 if there is no such bank. It reflects every commit that ended before the call.
  virtual bank_head head(std::string_view name) = 0;
  virtual std::optional<bank_row> bank(bank_id id) = 0;
  /// Those after `position`, erased ones included.
  virtual std::vector<bank_row> banks(std::uint64_t position, std::size_t limit) = 0;

  /// The records from `first` to `last`. It may stop early to bound memory, but not before the
  /// first.
  virtual std::vector<stored_record> read(bank_id bank, seq_t first, seq_t last) = 0;

  /// All banks' headers in commit order, after `position`.
  virtual std::vector<stored_change> changes(std::uint64_t position, std::size_t limit) = 0;
  virtual std::uint64_t last_change() = 0;

  /// Does nothing if the bank has had an erasure after `made_at`, which the blob may not reflect.
  virtual void save_checkpoint(bank_id bank, const checkpoint_blob& blob, seq_t made_at,
                               deadline until) = 0;
  virtual std::optional<std::string> load_checkpoint(bank_id bank, seq_t first) = 0;

  /// Batches of embeddings are kept, and destroyed by an erasure, as checkpoints are.
  virtual void save_embeddings(bank_id bank, const checkpoint_blob& blob, seq_t made_at,
                               deadline until) = 0;
  /// The first batch that starts after `seq`.
  virtual std::optional<checkpoint_blob> next_embeddings(bank_id bank, seq_t seq) = 0;
  virtual void drop_embeddings(bank_id bank, deadline until) = 0;

  /// Takes or renews `holder`'s claim on a job, for so many seconds by the store's clock; 0 gives
  /// it up. False if another holds it. A claim only saves work: nothing is correct because of one.
  virtual bool claim(const record_address& job, std::uint64_t holder, double seconds,
                     deadline until) = 0;

  virtual void save_token(const stored_token& token, deadline until) = 0;
  virtual void drop_token(const digest& hash, deadline until) = 0;
  /// The one with this hash, or all of them, oldest first.
  virtual std::vector<stored_token> tokens(const std::optional<digest>& hash) = 0;

  virtual purge_backlog backlog() = 0;
  /// Removes erased bytes from the store's own logs. True if every erasure so far is now purged.
  virtual bool purge(deadline until) = 0;

  /// Each returns the resulting size in bytes.
  virtual std::uint64_t backup(const std::string& path) = 0;
  virtual std::uint64_t vacuum(deadline until) = 0;

  virtual std::vector<health_check> examine() = 0;

  /// Lets go of files and connections. Nothing else may be called afterwards.
  virtual void close() = 0;
};

/// Opens or creates the store at a path, or a throwaway one for `:memory:`.
std::shared_ptr<log_store> open_store(const std::string& location, deadline until);

} // namespace memactor::detail
