#pragma once

// Requests and replies for keeping banks and the store in good order.

#include <memactor/call.hpp>
#include <memactor/item.hpp>

namespace memactor {

enum class conflict_type : std::uint8_t { duplicate, contradiction, stale };

struct conflict_info {
  conflict_type type = conflict_type::duplicate;
  /// For a duplicate or a contradiction, the item that stands comes first.
  std::vector<std::string> ids;
  /// Set if ids were left out at `limits.reply_bytes`.
  std::optional<bool> truncated{};
};

/// Returns a page of the bank's duplicate notes, contradicted facts and stale items, with a score
/// for its health. It repairs nothing.
///
/// Needs the `read` role. Only reads.
struct conflicts_request {
  std::string bank{};
  page_options page{.limit = 1000};
  call_options call{};
};
struct conflicts_reply {
  std::vector<conflict_info> conflicts;
  /// From 0 to 100, where 100 means no conflicts.
  double health = 100;
  std::optional<std::string> cursor;
};

/// Runs the lifecycle rules now. It records the items that have newly expired or gone stale,
/// takes idle sessions out of the working tier, and
/// with `consolidate` merges similar notes into new ones. It erases only what is past the setting
/// `lifecycle.erase_expired_after_seconds`.
///
/// Needs the `write` role. Writes, and takes a `key`.
struct sweep_request {
  std::string bank{};
  /// Defaults to the `lifecycle.consolidate` setting.
  std::optional<bool> consolidate{};
  call_options call{};
};
struct sweep_reply {
  std::vector<std::string> expired;
  std::vector<std::string> stale;
  /// The merged notes that this sweep made.
  std::vector<std::string> consolidated;
  write_receipt receipt;
  std::vector<std::string> erased{};
};

/// Writes a consistent copy of the live store to a new file. The copy is always a SQLite file.
///
/// Owner only. Leaves the store as it is, and ignores `key`.
/// Answers `conflict` if the file exists.
struct backup_request {
  /// A file that does not exist yet.
  std::string to{};
  call_options call{};
};
struct backup_reply {
  /// The size of the copy.
  std::uint64_t bytes = 0;
};

/// Rewrites the SQLite file, or the PostgreSQL tables, to give back the space of erased payloads.
/// It also drops index checkpoints that differ from the log.
///
/// Owner only. Changes no record, and ignores `key`.
/// On PostgreSQL it answers `denied` unless its role owns the tables, and `unavailable` while an
/// open snapshot would keep erased text.
struct vacuum_request {
  call_options call{};
};
struct vacuum_reply {
  /// The store's size afterwards.
  std::uint64_t bytes = 0;
};

struct health_check {
  std::string name;
  bool ok = true;
  std::string detail;
};

/// Checks the store, every chain, the progress of forgets, and that the configured models answer. A
/// failed check is not an error: the reply has `healthy` false.
///
/// Owner only. It first retries the store's unfinished purges, which can erase copies. It ignores
/// `key`.
struct doctor_request {
  call_options call{};
};
struct doctor_reply {
  bool healthy = true;
  std::vector<health_check> checks;
};

} // namespace memactor

// clang-format off
#define MEMACTOR_UPKEEP_OPERATIONS(X) \
  X(conflicts) X(sweep) X(backup) X(vacuum) X(doctor)
// clang-format on
