// Telling which application wrote a file.
#include "frontends/support.hpp"
#include "frontends/transfer/apps/app_reader.hpp"
#include "frontends/transfer/text_input.hpp"
#include <re2/re2.h>
#include <set>

namespace memactor::frontend {

namespace {

bool has_all(const boost::json::value& row, std::initializer_list<const char*> keys) {
  return std::ranges::all_of(keys, [&](const char* key) { return row.as_object().contains(key); });
}

/// Claude Code has lines with a `content` too, but those name their session.
bool is_note_row(const boost::json::value& row) {
  return has_all(row, {"content"}) && !has_all(row, {"sessionId"});
}

bool is_claude_code_row(const boost::json::value& row) {
  static const std::set<std::string> own_types{"file-history-snapshot", "queue-operation",
                                               "ai-title", "custom-title", "last-prompt"};
  const bool has_place = has_all(row, {"sessionId"}) || has_all(row, {"parentUuid"}) ||
                         has_all(row, {"leafUuid"}) || has_all(row, {"uuid"});
  const bool wraps_message = !text_in(member(row, "message"), "role").empty();
  const auto type = text_in(row, "type");
  return own_types.contains(type) || (has_place && (wraps_message || !type.empty())) ||
         (wraps_message && (type == "user" || type == "assistant"));
}

std::string_view unsupported_app_of(const boost::json::value& row) {
  const auto& messages = list_in(row, "messages");
  const auto first = messages.empty() ? boost::json::value() : messages.front();
  if (has_all(row, {"ts", "text"}) && text_in(row, "type") == "message") {
    return "Slack";
  }
  if (has_all(row, {"guild", "channel"}) || has_all(row, {"ID", "Timestamp", "Contents"})) {
    return "Discord";
  }
  if (has_all(row, {"participants", "messages"}) && !member(first, "sender_name").is_null()) {
    return "Messenger or Instagram";
  }
  const bool has_service_fields =
      !member(first, "date").is_null() && member(first, "role").is_null();
  if (has_all(row, {"chats", "about"}) ||
      (has_service_fields && !member(first, "type").is_null())) {
    return "Telegram";
  }
  return has_all(row, {"header", "title", "products"}) ? "Google Takeout" : "";
}

} // namespace

std::unique_ptr<app_reader> reader_for_app(const boost::json::value& first, app_file file) {
  if (has_all(first, {"kind"}) || has_all(first, {"role"}) || is_note_row(first)) {
    return nullptr;
  }
  const auto type = text_in(first, "type");
  if (member(first, "mapping").is_object()) {
    return chatgpt_reader(std::move(file));
  }
  if (member(first, "chat_messages").is_array()) {
    return claude_export_reader(std::move(file));
  }
  if (member(first, "conversations").is_array()) {
    return sharegpt_reader(std::move(file));
  }
  if (!type.empty() && member(first, "payload").is_object()) {
    return codex_reader(std::move(file));
  }
  if (type == "entity" || type == "relation" || has_all(first, {"entityType", "observations"}) ||
      has_all(first, {"entities", "relations"})) {
    return mcp_memory_reader(std::move(file));
  }
  return is_claude_code_row(first) ? claude_code_reader(std::move(file)) : nullptr;
}

void refuse_unsupported_app(const boost::json::value& first) {
  if (const auto app = unsupported_app_of(first); !app.empty()) {
    invalid("this looks like an export of {}, which is not supported; {}", app, supported_imports);
  }
}

void refuse_chat_text(const std::string& path) {
  static const RE2 dated_line(
      R"((?m)^\[?\d{1,4}[./-]\d\d?[./-]\d{1,4}, \d\d?:\d\d[^\]\n-]{0,12}(?:\]| -) )", RE2::Latin1);
  const auto file = open_file(path);
  text_input input(::fileno(file.get()), true);
  const std::string start(input.buffered().substr(0, 200));
  if (RE2::PartialMatch(start, dated_line)) {
    invalid("{}: this looks like an export of WhatsApp, which is not supported; {}. --documents "
            "imports it as plain text",
            path, supported_imports);
  }
}

} // namespace memactor::frontend
