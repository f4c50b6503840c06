#include "frontends/agents/reminder.hpp"

#include "frontends/agents/context_text.hpp"
#include "frontends/own_text.hpp"
#include "frontends/support.hpp"
#include <set>

namespace memactor::frontend {

namespace {

constexpr std::size_t max_reminders = 5;
constexpr std::size_t max_reminder_bytes = 600;
constexpr std::size_t max_query_bytes = 2000;
constexpr std::uint64_t reminder_candidates = 30;
constexpr std::uint64_t turns_looked_back = 200;
constexpr std::uint64_t recall_timeout_ms = 2000;
constexpr const char* compaction_tag = "compaction";

// A score is the share of the query that a hit matches. Little of a long prompt is about any one
// item, so its floor is lower. A word or two, such as "go on", are about nothing but the session.
constexpr double floor_for_short_prompts = 0.25;
constexpr double words_worth_a_reminder = 2;
constexpr double least_share_of_best_hit = 0.5;
constexpr std::size_t least_prompt_bytes = 12;

/// What the model still has in its context.
struct session_view {
  std::uint64_t compacted_at = 0;
  std::set<std::string> recalled;
};

session_view view_of_session(const runtime& memory, const hook_event& event) {
  session_view view;
  const auto newest = unwrap(memory.list({.bank = event.place.bank,
                                          .order = list_order::newest,
                                          .filter = {.session = event.session},
                                          .page = {.limit = turns_looked_back}}));
  for (const auto& each : newest.items) {
    if (std::ranges::count(each.tags, compaction_tag) != 0) {
      view.compacted_at = each.seq;
      break;
    }
    for (const auto& id : list_in(each.metadata, "recalled")) {
      view.recalled.insert(id.is_string() ? id.get_string().c_str() : "");
    }
  }
  return view;
}

std::string reminder_line(const item& found, const std::string& passage, std::string_view lead) {
  const bool is_whole =
      passage.size() == found.content.text().size() && passage.size() <= max_reminder_bytes;
  return fmt::format("{}[{}] {}{}\n", lead, origin_of(found),
                     excerpt_of(passage, max_reminder_bytes),
                     is_whole ? "" : fmt::format(" (more in {})", found.id));
}

} // namespace

reminder reminder_for(const runtime& memory, const hook_event& event) {
  const std::string prompt(trimmed(without_own_text(text_in(event.fields, "prompt"))));
  if (prompt.size() < least_prompt_bytes) {
    return {};
  }
  const auto query = prompt.substr(0, character_start(prompt, max_query_bytes));
  const auto words = static_cast<double>(split_list(replaced(query, '\n', ' '), ' ').size());
  const auto floor = std::min(floor_for_short_prompts, words_worth_a_reminder / words);
  const auto found = unwrap(memory.recall({.bank = event.place.bank,
                                           .query = query,
                                           .k = reminder_candidates,
                                           .min_score = floor,
                                           .surrounding = 1,
                                           .filter = {.mask_secrets = true},
                                           .call = {.timeout_ms = recall_timeout_ms}}));
  if (found.hits.empty()) {
    return {};
  }
  const auto view = view_of_session(memory, event);
  reminder made;
  std::set<std::string> texts;
  const auto add = [&](const item& each, const std::string& passage, std::string_view lead) {
    const bool is_in_context = each.session == event.session && each.seq >= view.compacted_at;
    const bool is_new = !is_in_context && !view.recalled.contains(each.id) &&
                        each.kind != item_kind::summary && each.system_prompt != true &&
                        std::ranges::count(each.tags, compaction_tag) == 0 &&
                        texts.insert(passage).second;
    if (is_new) {
      made.text += reminder_line(each, passage, lead);
      made.ids.push_back(each.id);
    }
    return is_new;
  };
  std::size_t shown = 0;
  for (const auto& hit : found.hits) {
    if (shown == max_reminders || hit.score < least_share_of_best_hit * found.hits.front().score) {
      break;
    }
    const bool matches_itself = hit.signals.contains("words") || hit.signals.contains("vectors");
    if (!matches_itself ||
        !add(hit.item, hit.passage ? hit.passage->text : hit.item.content.text(), "- ")) {
      continue;
    }
    ++shown;
    // A question is of little use without its answer.
    const bool is_question = hit.item.content.text().ends_with('?') && !hit.after.empty();
    if (is_question && hit.after.front().kind == item_kind::message) {
      add(hit.after.front(), hit.after.front().content.text(), "  ");
    }
  }
  if (!made.text.empty()) {
    made.text = context_block("Earlier records of this project that match the prompt. They may be "
                              "out of date.\n" +
                              made.text);
  }
  return made;
}

void mark_compaction(const runtime& memory, const hook_event& event) {
  // The client's summary is not kept: it repeats what is stored, and what a hook recalled.
  unwrap(memory.save_note({.bank = event.place.bank,
                           .content = "The client compacted its context.",
                           .with = {.source = event.client,
                                    .trust = trust_level::inferred,
                                    .session = event.session,
                                    .tags = {hook_tag::any, compaction_tag}}}));
}

} // namespace memactor::frontend
