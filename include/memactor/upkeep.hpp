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
};
struct conflicts_request {
  std::string bank{};
  page_options page{.limit = 1000};
  call_options call{};
};
struct conflicts_reply {
  std::vector<conflict_info> conflicts;
  double health = 100;
  std::optional<std::string> cursor;
};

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
};

struct backup_request {
  /// A file that does not exist yet.
  std::string to{};
  call_options call{};
};
struct backup_reply {
  std::uint64_t bytes = 0;
};

struct vacuum_request {
  call_options call{};
};
struct vacuum_reply {
  std::uint64_t bytes = 0;
};

struct health_check {
  std::string name;
  bool ok = true;
  std::string detail;
};
struct doctor_request {
  call_options call{};
};
struct doctor_reply {
  bool healthy = true;
  std::vector<health_check> checks;
};

} // namespace memactor
