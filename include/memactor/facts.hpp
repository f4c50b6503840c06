#pragma once

// Requests and replies for keyed, versioned facts.

#include <memactor/call.hpp>
#include <memactor/item.hpp>

namespace memactor {

/// Adds a version of the fact `name` about `subject`. A version with less trust than the one that
/// holds is stored, but does not take over.
///
/// Needs the `write` role. Writes, and takes a `key`.
/// Fails as `append` does. Also answers `conflict` if `expected_version` is wrong, `denied` if the
/// value to replace is above the agent's clearance, and `not_found` for an unknown id in `links`.
struct set_fact_request {
  std::string bank{};
  std::string subject{};
  std::string name{};
  /// Any JSON except null.
  boost::json::value value{};
  /// Defaults to the item's `time`.
  std::optional<timestamp> valid_from{};
  /// Writes only if this is the current version; 0 means that there is none.
  std::optional<std::uint64_t> expected_version{};
  /// Ids of related facts. Unlike `derived_from`, a link passes nothing on.
  std::vector<std::string> links{};
  item_attributes with{};
  call_options call{};
  /// Takes a stored subject and name that differ only in case for the ones that are meant.
  bool ignore_case = false;
};
enum class fact_state : std::uint8_t { current, superseded, contradicted, future };

struct set_fact_reply {
  std::string id;
  std::uint64_t version = 0;
  write_receipt receipt;
  /// Anything but `current` means that the fact does not have this value now.
  fact_state state = fact_state::current;
};

struct fact {
  std::string id;
  std::string subject;
  std::string name;
  boost::json::value value;
  timestamp valid_from;
  /// When the next version takes over. Absent if none does.
  std::optional<timestamp> valid_to;
  std::uint64_t version = 0;
  fact_state state = fact_state::current;
  std::string source;
  trust_level trust = trust_level::external;
  sensitivity_level sensitivity = sensitivity_level::internal;
  std::vector<std::string> tags;
  std::vector<std::string> links;
  std::vector<std::string> derived_from;
};

/// Returns a page of facts, by default the current version of each. `subject` and `name` narrow it.
///
/// Needs the `read` role. Only reads.
struct facts_request {
  std::string bank{};
  std::optional<std::string> subject{};
  std::optional<std::string> name{};
  /// Returns the versions that held at this time. Absent: now. With `history`, it leaves out the
  /// versions that start later.
  std::optional<timestamp> as_of{};
  /// Returns every version, oldest first.
  bool history = false;
  item_filter filter{};
  page_options page{.limit = 1000};
  call_options call{};
  /// As in `set_fact`.
  bool ignore_case = false;
};
struct facts_reply {
  std::vector<fact> facts;
  /// One `name=value` a line. Names are prefixed `subject.` when the facts span several subjects.
  std::string text;
  std::optional<std::string> cursor;
};

/// Returns a page of the subjects that have current facts.
///
/// Needs the `read` role. Only reads.
struct subjects_request {
  std::string bank{};
  item_filter filter{};
  page_options page{};
  call_options call{};
};
struct subject_info {
  std::string subject;
  /// How many current facts it has.
  std::uint64_t facts = 0;
};
struct subjects_reply {
  std::vector<subject_info> subjects;
  std::optional<std::string> cursor;
};

} // namespace memactor

// clang-format off
#define MEMACTOR_FACTS_OPERATIONS(X) \
  X(set_fact) X(facts) X(subjects)
// clang-format on
