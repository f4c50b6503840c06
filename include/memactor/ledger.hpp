#pragma once

// Requests and replies for writing, reading and arranging items.

#include <memactor/call.hpp>
#include <memactor/item.hpp>

namespace memactor {

/// Stores `items` as notes, all or none. The reply has their ids, in the same order. An item
/// whose `external_id` is in use revises that note, as `revise` would.
///
/// Needs the `write` role. Writes, and takes a `key`.
/// Answers `denied` for a `trust` above the agent's `max_trust`, `not_found` if `derived_from`
/// names nothing live that the caller may see, and `too_large` for an item over
/// `limits.item_bytes`.
struct append_request {
  std::string bank{};
  std::vector<new_item> items{};
  call_options call{};
};
using append_reply = ids_reply;

/// Stores one note. It is `append` for one text, in the flat shape that models fill in most
/// reliably.
///
/// Needs the `write` role. Writes, and takes a `key`.
/// Fails as `append` does.
struct save_note_request {
  std::string bank{};
  std::string content{};
  item_attributes with{};
  call_options call{};
};
using save_note_reply = ids_reply;

/// An item of any kind, as `export` writes it. `derived_from` and `links` may name the `id` of an
/// earlier item in the same request.
struct imported_item {
  item_content content{};
  item_attributes with{};
  std::optional<std::string> id{};
  item_kind kind = item_kind::note;
  /// Kept only when the store's owner imports.
  std::optional<std::string> author{};
  std::optional<memory_tier> tier{};
  std::optional<std::string> subject{};
  std::optional<std::string> name{};
  std::optional<boost::json::value> value{};
  std::optional<timestamp> valid_from{};
  std::vector<std::string> links{};
  std::optional<message_format> format{};
  std::optional<boost::json::value> message{};
  bool system_prompt = false;
};

/// Stores items of any kind in their exported form, all or none. They get new ids.
///
/// Needs the `write` role. Writes, and takes a `key`.
/// Fails as `append` does. Answers `invalid_argument` if an item's fields do not suit its `kind`.
struct import_items_request {
  std::string bank{};
  std::vector<imported_item> items{};
  /// Checks everything, and stores nothing. The reply has no ids.
  bool dry_run = false;
  call_options call{};
};
using import_items_reply = ids_reply;

/// Returns one item by its `id`, even a fact version that is not current, or a note by its
/// `external_id`.
///
/// Needs the `read` role. Only reads.
/// Answers `not_found` if the item is unknown, rolled back, expired, erased or filtered out. So
/// does an item that is too sensitive, unless `filter.redact` asks for a placeholder.
struct get_request {
  std::string bank{};
  std::string id{};
  item_filter filter{};
  call_options call{};
  std::optional<std::string> external_id{};
};
struct get_reply {
  memactor::item item;
};

enum class list_order : std::uint8_t { oldest, newest };

/// Returns a page of the items that pass `filter`, in the order they were written or its reverse. A
/// bank that does not exist is empty.
///
/// Needs the `read` role. Only reads.
struct list_request {
  std::string bank{};
  list_order order = list_order::oldest;
  item_filter filter{};
  page_options page{};
  call_options call{};
};
struct list_reply {
  std::vector<item> items;
  std::optional<std::string> cursor;
};

/// Returns a page of the selected items of one or more banks, in the form that `import_items`
/// takes. Give exactly one of `bank`, `banks` and `bank_prefix`. With `include_hidden`, these are
/// the items that a `forget` with the same selection would start from.
///
/// Needs the `read` role on each bank. A prefix passes over the banks that the caller may not read.
/// Only reads.
struct export_items_request {
  std::optional<std::string> bank{};
  std::vector<std::string> banks{};
  std::optional<std::string> bank_prefix{};
  item_selection matching{};
  page_options page{};
  call_options call{};
};

using export_items_reply = list_reply;

struct tier_usage {
  std::uint64_t items = 0;
  std::uint64_t tokens = 0;
  /// Working: how full the fullest window is. The other tiers have no limit, and give their share
  /// of all tokens.
  double utilisation = 0;
};
struct tier_usages {
  tier_usage working;
  tier_usage session;
  tier_usage semantic;
};

/// Counts items and tokens, in all and for each tier. A bank that does not exist counts as empty.
///
/// Needs the `read` role. Only reads.
struct status_request {
  /// Absent: every bank that the caller may read.
  std::optional<std::string> bank{};
  /// Counts only this session's items.
  std::optional<std::string> session{};
  call_options call{};
};
struct status_reply {
  std::uint64_t items = 0;
  std::uint64_t tokens = 0;
  /// Without a bank: the sum over all banks, and no hash.
  std::uint64_t seq = 0;
  std::optional<std::string> hash;
  std::uint64_t banks = 0;
  tier_usages tiers;
};

struct bank_info {
  std::string name;
  std::uint64_t seq = 0;
  std::string hash;
};

/// Returns a page of the banks, each with the `seq` and `hash` of its last record.
///
/// An agent sees those on which it has the `read` role. Only reads.
struct banks_request {
  page_options page{};
  call_options call{};
};
struct banks_reply {
  std::vector<bank_info> banks;
  std::optional<std::string> cursor;
};

struct session_info {
  std::string name;
  std::uint64_t items = 0;
  std::uint64_t tokens = 0;
  timestamp since;
  timestamp until;
  bool closed = false;
};

/// Returns a page of a bank's sessions, each with its size and time span. It counts only the items
/// that the caller may see, and leaves out a session that has none.
///
/// Needs the `read` role. Only reads.
struct sessions_request {
  std::string bank{};
  page_options page{};
  call_options call{};
  /// Also count superseded, retracted and expired items. It needs the `admin` role.
  bool include_hidden = false;
};
struct sessions_reply {
  std::vector<session_info> sessions;
  std::optional<std::string> cursor;
};

/// Pins items, which holds them in their session's working window.
///
/// Needs the `write` role. Writes, and takes a `key`.
/// Answers `not_found`, and pins nothing, if an id is not a live item that the caller may see.
struct pin_request {
  std::string bank{};
  std::vector<std::string> ids{};
  call_options call{};
};
using pin_reply = receipt_reply;

/// Unpins items, so that they can leave the working window.
///
/// Needs the `write` role. Writes, and takes a `key`.
/// Answers `not_found`, and unpins nothing, if an id is not a live item that the caller may see.
struct unpin_request {
  std::string bank{};
  std::vector<std::string> ids{};
  call_options call{};
};
using unpin_reply = receipt_reply;

/// Moves items to the `semantic` tier.
///
/// Needs the `write` role. Writes, and takes a `key`.
/// Answers `not_found`, and moves nothing, if an id is not a live item that the caller may see.
struct promote_request {
  std::string bank{};
  std::vector<std::string> ids{};
  call_options call{};
};
using promote_reply = receipt_reply;

/// Moves a session's items to the `semantic` tier. A later item reopens the session. With the
/// setting `models.facts_subject`, a model then extracts facts from it in the background.
///
/// Needs the `write` role. Writes, and takes a `key`.
/// Answers `not_found` if the bank has no such session.
struct close_session_request {
  std::string bank{};
  std::string session{};
  call_options call{};
};
using close_session_reply = receipt_reply;

/// Moves the unpinned items of a session's working window to the `session` tier. It deletes
/// nothing.
///
/// Needs the `write` role. Writes, and takes a `key`.
/// Answers `not_found` if the bank has no such session.
struct clear_working_request {
  std::string bank{};
  std::string session{};
  call_options call{};
};
using clear_working_reply = receipt_reply;

} // namespace memactor

// clang-format off
#define MEMACTOR_LEDGER_OPERATIONS(X) \
  X(append) X(import_items) X(get) X(list) X(status) X(banks) X(sessions) X(pin) X(unpin) \
  X(promote) X(close_session) X(clear_working) X(save_note) X(export_items)
// clang-format on
