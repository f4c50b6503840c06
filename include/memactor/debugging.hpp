#pragma once

// Requests and replies for looking back at what a bank held and what a model was sent.

#include <memactor/conversation.hpp>

namespace memactor {

/// Returns a page of what differs between the bank at `from_seq` and at `to_seq`. An item that came
/// and went between the two is not listed.
///
/// Needs the `read` role. Only reads.
/// Answers `not_found` if the bank does not exist, and `invalid_argument` if `from_seq` is after
/// `to_seq`.
struct diff_request {
  std::string bank{};
  std::uint64_t from_seq = 0;
  /// Absent: now.
  std::optional<std::uint64_t> to_seq{};
  /// Masks the credentials in messages and summaries, for a reply that a model will read.
  bool mask_secrets = false;
  page_options page{};
  call_options call{};
};
struct diff_reply {
  std::vector<std::string> added;
  /// Retracted, superseded without a new version, swept as expired, or erased.
  std::vector<std::string> removed;
  /// The versions that stand at `to_seq`, and the one that each took the place of.
  std::vector<std::string> revised;
  std::vector<std::string> replaced;
  /// Those of all four lists that can still be read.
  std::vector<item> items;
  std::optional<std::string> cursor;
};

struct prompt_info {
  std::string prompt_id;
  /// Who was given it. Absent for the store's owner.
  std::optional<std::string> agent;
  timestamp time;
  std::uint64_t tokens = 0;
  std::uint64_t budget = 0;
};

/// Returns a page of the prompts that were given for a session. It leaves out another agent's
/// prompt that holds anything above the caller's clearance. An unknown session has none.
///
/// Needs the `read` role. Only reads.
struct prompts_request {
  std::string bank{};
  std::string session{};
  list_order order = list_order::oldest;
  page_options page{};
  call_options call{};
};
struct prompts_reply {
  std::vector<prompt_info> prompts;
  std::optional<std::string> cursor;
};

/// Returns a prompt as it was given, less what has been erased or has expired since, and less what
/// the caller may not see.
///
/// Needs the `read` role. What was recalled from a bank that the caller may not read is left out.
/// Only reads.
/// Answers `not_found` if the prompt is unknown, or its session is erased.
struct replay_prompt_request {
  std::string bank{};
  std::string prompt_id{};
  /// Has the reply list what was left out then, and why.
  bool explain = false;
  /// Masks credentials, for a reply that a model will read. The replay is then not exact.
  bool mask_secrets = false;
  call_options call{};
};

/// What one message of a prompt was made from.
struct message_origin {
  /// The turns that it shows.
  std::vector<std::string> ids;
  /// The other items that it condenses or recalls.
  std::vector<std::string> drawn_from;
  /// Whether it is one stored message, unchanged.
  bool verbatim = false;
  std::uint64_t tokens = 0;
};

struct replay_prompt_reply {
  boost::json::array messages;
  std::optional<boost::json::value> system;
  message_format format = message_format::openai;
  /// As it was reported then, with the tools.
  std::uint64_t tokens = 0;
  std::uint64_t budget = 0;
  /// One for each of `messages`.
  std::vector<message_origin> origins;
  /// False if anything differs from what was given. `warnings` then says what.
  bool exact = true;
  std::optional<std::vector<omission>> left_out{};
  std::vector<std::string> warnings{};
};

} // namespace memactor

// clang-format off
#define MEMACTOR_DEBUGGING_OPERATIONS(X) \
  X(diff) X(prompts) X(replay_prompt)
// clang-format on
