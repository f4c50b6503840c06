// Codex's rollout files. Each turn is there twice: as an item of the Responses API, and as an event
// for the screen.
#include "frontends/own_text.hpp"
#include "frontends/support.hpp"
#include "frontends/transfer/apps/app_reader.hpp"
#include <re2/re2.h>
#include <set>

namespace memactor::frontend {

namespace {

class codex_rows final : public app_reader {
public:
  using app_reader::app_reader;

  bool reads_log() const override { return true; }

  void read(const boost::json::value& row) override {
    const auto type = text_in(row, "type");
    const auto& payload = member(row, "payload");
    if (type == "session_meta") {
      // A fork repeats that of its parent after its own.
      session_ = session_.empty() ? first_text_in(payload, {"id", "session_id"}) : session_;
    } else if (type == "response_item") {
      read_item(payload, {session_, "", member(row, "timestamp"), {}});
    } else if (type == "event_msg" && !has_items_ && member(payload, "message").is_string()) {
      events_.push_back(row);
    } else {
      notice(other_lines);
    }
  }

  void finish() override {
    for (const auto& row : events_) {
      const auto type = text_in(row.at("payload"), "type");
      if (has_items_ || (type != "user_message" && type != "agent_message")) {
        notice(other_lines);
      } else {
        add_text({session_, "", member(row, "timestamp"), {}},
                 type == "user_message" ? "user" : "assistant",
                 without_own_text(text_in(row.at("payload"), "message")));
      }
    }
  }

private:
  static constexpr const char* other_lines =
      "lines that hold no message, or repeat one, were left out";

  void read_item(const boost::json::value& item, app_message place) {
    const auto type = text_in(item, "type");
    const auto call = text_in(item, "call_id");
    if (type == "message" || !member(item, "role").is_null()) {
      read_message(item, std::move(place));
      return;
    }
    if (call.empty()) {
      notice(type == "reasoning" ? "items of reasoning were left out" : other_lines);
      return;
    }
    place.format = message_format::openai_responses;
    place.message = item;
    if (is_own_tool(text_in(item, "namespace") + '_') || is_own_tool(text_in(item, "name"))) {
      own_calls_.insert(call);
    } else if (own_calls_.contains(call)) {
      place.message.as_object()["output"] = own_reply_text;
      notice(std::string(own_reply_notice));
    }
    add_message(std::move(place));
  }

  void read_message(const boost::json::value& item, app_message place) {
    static const RE2 inserted(
        R"((?s)\s*(?:# AGENTS\.md instructions.*|<(?:\w+_\w+|skill|permissions)[^>]*>.*</[^>]+>)\s*)");
    const auto role = text_in(item, "role");
    auto text = without_own_text(text_in(item, "content"));
    for (const auto& block : list_in(item, "content")) {
      const auto words = without_own_text(text_in(block, "text"));
      if (member(block, "text").is_null()) {
        notice("images, sounds and files were left out");
      } else if (!words.empty() && (role != "user" || !RE2::FullMatch(words, inserted))) {
        text += text.empty() ? words : "\n\n" + words;
      }
    }
    if (text.empty() || role == "developer" || role == "system") {
      notice("messages that are empty, or that the client or a hook inserted, were left out");
      return;
    }
    has_items_ = true;
    add_text(std::move(place), role, text);
  }

  std::string session_;
  bool has_items_ = false;
  /// For a file that turns out to have no items.
  std::vector<boost::json::value> events_;
  std::set<std::string> own_calls_;
};

} // namespace

std::unique_ptr<app_reader> codex_reader(app_file file) {
  return std::make_unique<codex_rows>("codex", std::move(file));
}

} // namespace memactor::frontend
