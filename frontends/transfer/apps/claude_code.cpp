// Claude Code's transcripts. A line of the type `user` or `assistant` holds an Anthropic message.
#include "frontends/own_text.hpp"
#include "frontends/support.hpp"
#include "frontends/transfer/apps/app_reader.hpp"
#include <re2/re2.h>
#include <set>

namespace memactor::frontend {

namespace {

class claude_code_rows final : public app_reader {
public:
  using app_reader::app_reader;

  bool reads_log() const override { return true; }

  void read(const boost::json::value& row) override {
    const auto& message = member(row, "message");
    const auto role =
        member(message, "role").is_null() ? text_in(row, "type") : text_in(message, "role");
    if (!message.is_object() || (role != "user" && role != "assistant")) {
      notice("lines that hold no message were left out");
      return;
    }
    session_ = member(row, "sessionId").is_null() ? session_ : text_in(row, "sessionId");
    const bool is_inserted = member(row, "isMeta") == true ||
                             member(row, "isCompactSummary") == true ||
                             member(row, "isApiErrorMessage") == true;
    const auto content = is_inserted ? nullptr : kept_content(member(message, "content"), role);
    if (content.is_null()) {
      notice("messages that are empty or only thinking, or that the client or a hook inserted, "
             "were left out");
      return;
    }
    const auto parent = text_in(row, "parentUuid");
    if (role == "user" && content.is_string() && !parent.empty() &&
        !answered_.insert(parent).second) {
      notice("prompts were typed after a rewind; both branches are kept, in the order of time");
    }
    auto session = session_;

    if (member(row, "isSidechain") == true) {
      session +=
          "/subagent" + (member(row, "agentId").is_null() ? "" : '-' + text_in(row, "agentId"));
    }
    app_message made{session, text_in(row, "uuid"), member(row, "timestamp"),
                     boost::json::object{{"role", role}, {"content", content}},
                     message_format::anthropic};
    if (session != session_ && role == "user") {
      // A model wrote what a subagent is asked.
      made.trust = trust_level::external;
    }
    add_message(std::move(made));
  }

private:
  static std::string said_in(const std::string& given, const std::string& role) {
    static const RE2 inserted(
        R"((?s)<system-reminder>.*?</system-reminder>|<(?:local-)?command-\w+>.*?</(?:local-)?command-\w+>|^\[Request interrupted by user[^\]]*\])");
    auto text = without_own_text(given);
    if (role == "user") {
      RE2::GlobalReplace(&text, inserted, "");
    }
    return trimmed(text).empty() ? "" : text;
  }

  /// Null if nothing is left.
  boost::json::value kept_content(const boost::json::value& content, const std::string& role) {
    if (const auto* whole = content.if_string()) {
      const auto text = said_in(std::string(*whole), role);
      return text.empty() ? boost::json::value() : boost::json::value(text);
    }
    boost::json::array kept;
    for (auto block : content.is_array() ? content.get_array() : boost::json::array()) {
      const auto type = text_in(block, "type");
      if (type == "text") {
        block.as_object()["text"] = said_in(text_in(block, "text"), role);
      } else if (type == "tool_use" && is_own_tool(text_in(block, "name"))) {
        own_calls_.insert(text_in(block, "id"));
      } else if (type == "tool_result" && own_calls_.contains(text_in(block, "tool_use_id"))) {
        block.as_object()["content"] = own_reply_text;
        notice(std::string(own_reply_notice));
      }
      if (type != "text" || !text_in(block, "text").empty()) {
        kept.push_back(std::move(block));
      }
    }
    const auto is_thinking = [](const boost::json::value& block) {
      return text_in(block, "type").ends_with("thinking");
    };
    return std::ranges::all_of(kept, is_thinking) ? boost::json::value()
                                                  : boost::json::value(std::move(kept));
  }

  std::string session_;
  /// The lines that a prompt has followed.
  std::set<std::string> answered_;
  std::set<std::string> own_calls_;
};

} // namespace

std::unique_ptr<app_reader> claude_code_reader(app_file file) {
  return std::make_unique<claude_code_rows>("claude-code", std::move(file));
}

} // namespace memactor::frontend
