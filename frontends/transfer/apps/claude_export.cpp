// Claude's `conversations.json`.
#include "frontends/short_hash.hpp"
#include "frontends/support.hpp"
#include "frontends/transfer/apps/app_reader.hpp"

namespace memactor::frontend {

namespace {

class claude_export_rows final : public app_reader {
public:
  using app_reader::app_reader;

  void read(const boost::json::value& row) override {
    auto session = first_text_in(row, {"uuid", "id"});
    if (session.empty()) {
      session = "claude-" + short_hash(text_in(row, "name") + text_in(row, "created_at"));
    }
    const auto& messages = list_in(row, "chat_messages");
    notice("conversations without messages were left out", messages.empty() ? 1 : 0);
    for (const auto& message : messages) {
      const auto& dated = member(message, "created_at").is_null() ? row : message;
      add_text({session,
                text_in(message, "uuid"),
                member(dated, "created_at"),
                {},
                {},
                {{"title", text_in(row, "name")}}},
               text_in(message, "sender"), text_of(message));
    }
  }

private:
  std::string text_of(const boost::json::value& message) const {
    std::string text;
    for (const auto& block : list_in(message, "content")) {
      if (text_in(block, "type") == "text") {
        text += (text.empty() ? "" : "\n\n") + text_in(block, "text");
      } else {
        notice("blocks of reasoning and tool use were left out");
      }
    }
    text = text.empty() ? text_in(message, "text") : text;
    for (const auto& attached : list_in(message, "attachments")) {
      if (const auto content = text_in(attached, "extracted_content"); !content.empty()) {
        text += fmt::format("\n\nAttached {}:\n{}", text_in(attached, "file_name"), content);
      }
    }
    notice("images, sounds and files were left out", list_in(message, "files").size());
    return text;
  }
};

} // namespace

std::unique_ptr<app_reader> claude_export_reader(app_file file) {
  return std::make_unique<claude_export_rows>("claude", std::move(file));
}

} // namespace memactor::frontend
