// ChatGPT's `conversations.json`. Each conversation is a tree, of which one branch was shown.
#include "frontends/short_hash.hpp"
#include "frontends/support.hpp"
#include "frontends/transfer/apps/app_reader.hpp"
#include <re2/re2.h>
#include <set>

namespace memactor::frontend {

namespace {

class chatgpt_rows final : public app_reader {
public:
  using app_reader::app_reader;

  void read(const boost::json::value& row) override {
    const auto& nodes = member(row, "mapping");
    if (!nodes.is_object()) {
      notice("conversations without a 'mapping' were left out");
      return;
    }
    auto session = first_text_in(row, {"conversation_id", "id"});
    if (session.empty()) {
      session =
          "chatgpt-" + short_hash(text_in(row, "title") + write_json(member(row, "create_time")));
    }
    const auto branch = shown_branch(row);
    if (branch.empty() || !text_in(member(nodes, branch.front()), "parent").empty()) {
      notice("conversations lack their beginning");
    }
    if (const auto last = text_in(row, "current_node");
        !last.empty() && !member(nodes, last).is_object()) {
      notice("conversations lack their last message");
    }
    const std::set<std::string> shown(branch.begin(), branch.end());
    for (const auto& node : nodes.get_object()) {
      if (!shown.contains(node.key()) && member(node.value(), "message").is_object()) {
        notice("messages that were edited or regenerated later were left out");
      }
    }
    auto time = member(row, "create_time");
    for (const auto& id : branch) {
      const auto& message = member(member(nodes, id), "message");
      if (message.is_object()) {
        time = member(message, "create_time").is_null() ? time : member(message, "create_time");
        read_message(message, {session, id, time, {}, {}, {{"title", text_in(row, "title")}}});
      } else if (id != branch.front()) {
        notice("messages without text were left out");
      }
    }
  }

private:
  /// Without a `current_node`, it ends at the newest leaf.
  static std::string last_node(const boost::json::value& row) {
    const auto& nodes = member(row, "mapping");
    if (auto named = text_in(row, "current_node"); member(nodes, named).is_object()) {
      return named;
    }
    std::set<std::string> parents;
    for (const auto& node : nodes.get_object()) {
      parents.insert(text_in(node.value(), "parent"));
    }
    std::string last;
    double newest = 0;
    for (const auto& node : nodes.get_object()) {
      const auto& time = member(member(node.value(), "message"), "create_time");
      const auto seconds = time.is_number() ? time.to_number<double>() : 0;
      if (!parents.contains(node.key()) && seconds >= newest) {
        last = node.key();
        newest = seconds;
      }
    }
    return last;
  }

  static std::vector<std::string> shown_branch(const boost::json::value& row) {
    const auto& nodes = member(row, "mapping");
    std::vector<std::string> branch;
    std::set<std::string> met;
    for (auto id = last_node(row); member(nodes, id).is_object() && met.insert(id).second;
         id = text_in(member(nodes, id), "parent")) {
      branch.push_back(id);
    }
    std::ranges::reverse(branch);
    return branch;
  }

  void read_message(const boost::json::value& message, app_message place) {
    const auto& content = member(message, "content");
    const auto type = text_in(content, "content_type");
    if (member(member(message, "metadata"), "is_visually_hidden_from_conversation") == true ||
        type == "thoughts" || type == "reasoning_recap") {
      notice("hidden messages and reasoning were left out");
      return;
    }
    if (const auto to = text_in(message, "recipient"); !to.empty() && to != "all") {
      notice("calls of tools were left out");
      return;
    }
    auto text = text_in(content, "text");
    for (const auto& part : list_in(content, "parts")) {
      const auto words = part.is_string() ? std::string(part.get_string()) : text_in(part, "text");
      notice("images, sounds and files were left out", part.is_object() && words.empty() ? 1 : 0);
      text += text.empty() || words.empty() ? words : "\n\n" + words;
    }
    static const RE2 citation(R"( ?\x{E200}(?:file)?cite\x{E202}[^\x{E201}]*\x{E201})");
    RE2::GlobalReplace(&text, citation, "");
    add_text(std::move(place), text_in(member(message, "author"), "role"), text);
  }
};

} // namespace

std::unique_ptr<app_reader> chatgpt_reader(app_file file) {
  return std::make_unique<chatgpt_rows>("chatgpt", std::move(file));
}

} // namespace memactor::frontend
