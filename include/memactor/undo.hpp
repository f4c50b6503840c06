#pragma once

// Requests and replies for following, undoing and erasing what was written.

#include <memactor/call.hpp>
#include <memactor/item.hpp>

namespace memactor {

struct lineage_request {
  std::string bank{};
  std::string id{};
  call_options call{};
};
struct lineage_reply {
  std::vector<std::string> ancestors;
  std::vector<std::string> descendants;
};

struct copy_request {
  std::string bank{};
  std::vector<std::string> ids{};
  std::string to{};
  call_options call{};
};
using copy_reply = ids_reply;

struct rollback_request {
  std::string bank{};
  std::string transaction{};
  bool dry_run = false;
  call_options call{};
};
struct rollback_reply {
  std::vector<std::string> retracted;
  write_receipt receipt;
};

enum class erasure_state : std::uint8_t { hidden, purged };

/// Takes exactly one of `ids`, `session`, `source`, `subject`, `cycle` and `all`. Here `cycle`
/// selects what to erase, so a forget cannot be logged in a cycle: `call.cycle` selects too.
struct forget_request {
  std::string bank{};
  std::optional<std::vector<std::string>> ids{};
  std::optional<std::string> session{};
  std::optional<std::string> source{};
  std::optional<std::string> subject{};
  bool all = false;
  std::optional<std::string> reason{};
  bool dry_run = false;
  call_options call{};
};
struct forget_reply {
  std::vector<std::string> erased;
  /// Absent for a dry run.
  std::optional<erasure_state> state;
  std::vector<std::string> waiting_for;
  write_receipt receipt;
};

struct forget_status_request {
  std::string bank{};
  std::string transaction{};
  call_options call{};
};
struct forget_status_reply {
  erasure_state state = erasure_state::hidden;
  std::vector<std::string> waiting_for;
  std::optional<std::string> author;
  timestamp time;
  /// How many records it erased. Only for readers cleared for everything.
  std::optional<std::uint64_t> count;
  std::optional<std::string> reason;
};

} // namespace memactor
