#include "frontends/agents/brief.hpp"

#include "frontends/agents/context_text.hpp"
#include "frontends/support.hpp"
#include <fmt/format.h>
#include <set>

namespace memactor::frontend {

namespace {

constexpr std::size_t max_instructions = 12;
constexpr std::size_t max_brief_facts = 10;
constexpr std::size_t max_recent_sessions = 3;
constexpr std::size_t max_edited_files = 8;
constexpr std::size_t max_open_steps = 5;
constexpr std::uint64_t replies_looked_at = 4;
constexpr std::size_t max_brief_line_bytes = 240;

class brief_writer {
public:
  brief_writer(const runtime& memory, const hook_event& event) : memory_(memory), event_(event) {}

  std::string run() {
    add_instructions();
    add_facts();
    for (const auto& session : recent_sessions()) {
      add_session(session);
    }
    std::string lines;
    for (const auto& [title, part] :
         {std::pair{"Standing instructions, newest first", &instructions_},
          {"Facts", &facts_},
          {"Open threads", &threads_},
          {"Recent work", &work_}}) {
      lines += part->empty() ? "" : fmt::format("{}:\n{}", title, *part);
    }
    return lines.empty()
               ? ""
               : context_block(
                     "From the memory of this project. The tool memory_recall finds more.\n" +
                     lines);
  }

private:
  std::vector<item> find(item_filter filter, std::uint64_t limit,
                         list_order order = list_order::newest) const {
    filter.mask_secrets = true;
    return unwrap(memory_.list({event_.place.bank, order, std::move(filter), {.limit = limit}}))
        .items;
  }

  static std::string words_of(const item& said) {
    return excerpt_of(said.content.text(), max_brief_line_bytes);
  }

  void add_instructions() {
    std::set<std::string> shown;
    // What a tool or a page said never becomes an instruction.
    for (const auto& each :
         find({.min_trust = trust_level::inferred, .tags = {hook_tag::instruction}},
              4 * max_instructions)) {
      if (shown.size() < max_instructions && shown.insert(ascii_lower(words_of(each))).second) {
        instructions_ += fmt::format("- [{}] {}\n", origin_of(each), words_of(each));
      }
    }
  }

  void add_facts() {
    for (const auto& each :
         find({.min_trust = trust_level::inferred, .kind = item_kind::fact}, max_brief_facts)) {
      facts_ += fmt::format("- {}\n", words_of(each));
    }
  }

  /// After a compaction, the session itself comes first.
  std::vector<std::string> recent_sessions() const {
    constexpr std::uint64_t prompts_looked_at = 100;
    std::vector<std::string> names;
    if (text_in(event_.fields, "source") == "compact") {
      names.push_back(event_.session);
    }
    auto prompts = find({.role = message_role::user}, prompts_looked_at);
    std::ranges::stable_sort(prompts, std::greater(), &item::time);
    for (const auto& each : prompts) {
      const auto name = each.session.value_or(event_.session);
      if (names.size() < max_recent_sessions && name != event_.session &&
          std::ranges::count(names, name) == 0) {
        names.push_back(name);
      }
    }
    return names;
  }

  void add_session(const std::string& name) {
    const item_filter prompts{.session = name, .role = message_role::user};
    const auto first = find(prompts, 1, list_order::oldest);
    const auto last = find(prompts, 1);
    if (first.empty() || last.empty()) {
      return;
    }
    const auto reply = find({.session = name, .role = message_role::assistant}, replies_looked_at);
    const bool is_answered = !reply.empty() && reply.front().seq > last.front().seq;
    const bool is_current = name == event_.session;
    const auto label = is_current ? "this session" : origin_of(last.front());
    work_ += fmt::format("- [{}] Asked: {}\n", label, words_of(first.front()));
    if (last.front().id != first.front().id) {
      work_ += fmt::format("  Last asked: {}\n", words_of(last.front()));
    }
    add_edits(name);
    // A session often ends in a word of thanks, and its finding comes a turn or two before.
    const auto fullest = std::ranges::max_element(reply, {}, &item::tokens);
    if (fullest != reply.begin() && fullest->tokens > 2 * reply.front().tokens) {
      work_ += fmt::format("  Earlier reply: {}\n", words_of(*fullest));
    }
    if (is_answered) {
      work_ += fmt::format("  Last reply: {}\n", words_of(reply.front()));
    } else if (!is_current) {
      threads_ += fmt::format("- [{}] Got no reply: {}\n", label, words_of(last.front()));
    }
    for (const auto& plan : find({.session = name, .tags = {hook_tag::plan}}, 1)) {
      add_open_steps(list_in(plan.metadata, "open_steps"),
                     is_current ? label : format_time(plan.time).substr(0, 10));
    }
  }

  void add_edits(const std::string& session) {
    constexpr std::uint64_t edits_looked_at = 40;
    std::set<std::string> files;
    for (const auto& edit : find({.session = session, .tags = {hook_tag::edit}}, edits_looked_at)) {
      for (const auto& file : list_in(edit.metadata, "files")) {
        if (file.is_string() && files.size() < max_edited_files) {
          files.insert(excerpt_of(file.get_string(), max_brief_line_bytes));
        }
      }
    }
    work_ += files.empty() ? "" : fmt::format("  Edited: {}\n", fmt::join(files, ", "));
  }

  void add_open_steps(const boost::json::array& steps, const std::string& label) {
    for (std::size_t index = 0; index < std::min(steps.size(), max_open_steps); ++index) {
      if (const auto* step = steps[index].if_string()) {
        threads_ += fmt::format("- [{}] Planned and not done: {}\n", label,
                                excerpt_of(*step, max_brief_line_bytes));
      }
    }
  }

  const runtime& memory_;
  const hook_event& event_;
  std::string instructions_;
  std::string facts_;
  std::string threads_;
  std::string work_;
};

} // namespace

std::string brief_for(const runtime& memory, const hook_event& event) {
  return brief_writer(memory, event).run();
}

} // namespace memactor::frontend
