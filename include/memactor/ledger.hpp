#pragma once

// Requests and replies for writing, reading and arranging items.

#include <memactor/call.hpp>
#include <memactor/item.hpp>

namespace memactor {

struct append_request {
  std::string bank{};
  std::vector<new_item> items{};
  call_options call{};
};
using append_reply = ids_reply;

/// `append` for one text, in the flat shape that models fill in most reliably.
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

struct import_items_request {
  std::string bank{};
  std::vector<imported_item> items{};
  /// Checks everything, and stores nothing.
  bool dry_run = false;
  call_options call{};
};
using import_items_reply = ids_reply;

struct get_request {
  std::string bank{};
  std::string id{};
  item_filter filter{};
  call_options call{};
};
struct get_reply {
  memactor::item item;
};

enum class list_order : std::uint8_t { oldest, newest };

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

struct status_request {
  std::optional<std::string> bank{};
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
struct sessions_request {
  std::string bank{};
  page_options page{};
  call_options call{};
};
struct sessions_reply {
  std::vector<session_info> sessions;
  std::optional<std::string> cursor;
};

struct pin_request {
  std::string bank{};
  std::vector<std::string> ids{};
  call_options call{};
};
using pin_reply = receipt_reply;

struct unpin_request {
  std::string bank{};
  std::vector<std::string> ids{};
  call_options call{};
};
using unpin_reply = receipt_reply;

struct promote_request {
  std::string bank{};
  std::vector<std::string> ids{};
  call_options call{};
};
using promote_reply = receipt_reply;

struct close_session_request {
  std::string bank{};
  std::string session{};
  call_options call{};
};
using close_session_reply = receipt_reply;

struct clear_working_request {
  std::string bank{};
  std::string session{};
  call_options call{};
};
using clear_working_reply = receipt_reply;

} // namespace memactor
