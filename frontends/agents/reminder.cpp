#include "frontends/agents/reminder.hpp"

#include "frontends/agents/context_text.hpp"
#include "frontends/own_text.hpp"
#include "frontends/support.hpp"
#include <re2/re2.h>
#include <set>

namespace memactor::frontend {

namespace {

constexpr std::size_t max_reminders = 5;
constexpr std::size_t max_reminder_bytes = 600;
constexpr std::size_t max_tool_runs = 2;
constexpr std::size_t max_tool_run_bytes = 240;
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

bool has_tag(const item& each, std::string_view tag) {
  return std::ranges::count(each.tags, tag) != 0;
}

std::string reminder_line(const item& found, const std::string& passage, std::string_view lead) {
  const auto max_bytes =
      has_tag(found, hook_tag::tool_run) ? max_tool_run_bytes : max_reminder_bytes;
  const bool is_whole =
      passage.size() == found.content.text().size() && passage.size() <= max_bytes;
  return fmt::format("{}[{}] {}{}\n", lead, origin_of(found), excerpt_of(passage, max_bytes),
                     is_whole ? "" : fmt::format(" (more in {})", found.id));
}

/// The prompt without the words that any request to a coding agent has.
std::string subject_of(const std::string& prompt) {
  static const RE2 asking(
      R"((?i)\b(?:please|thanks?|can|could|would|let's|find out|look at|go ahead|continue|help|)"
      R"(fix|add|run|change|make|write|update|check|commit|create|remove|try|tests?)\b)");
  auto subject = prompt.substr(0, character_start(prompt, max_query_bytes));
  RE2::GlobalReplace(&subject, asking, "");
  return subject;
}

/// The reply to a prompt, which may come after many tool runs.
std::optional<item> reply_to(const runtime& memory, const std::string& bank, const item& prompt) {
  constexpr std::uint64_t turns_looked_at = 8;
  if (!prompt.message || text_in(*prompt.message, "role") != "user") {
    return std::nullopt;
  }
  const item_filter turns{.session = prompt.session,
                          .kind = item_kind::message,
                          .since = prompt.time,
                          .mask_secrets = true};
  auto page =
      unwrap(memory.list({.bank = bank, .filter = turns, .page = {.limit = turns_looked_at}}));
  for (auto& each : page.items) {
    if (each.seq > prompt.seq) {
      return text_in(each.message.value(), "role") == "assistant" ? std::optional(std::move(each))
                                                                  : std::nullopt;
    }
  }
  return std::nullopt;
}

} // namespace

reminder reminder_for(const runtime& memory, const hook_event& event) {
  const auto query = subject_of(without_own_text(text_in(event.fields, "prompt")));
  if (trimmed(query).size() < least_prompt_bytes) {
    return {};
  }
  const auto words = static_cast<double>(split_list(replaced(query, '\n', ' '), ' ').size());
  const auto floor = std::min(floor_for_short_prompts, words_worth_a_reminder / words);
  const auto found = unwrap(memory.recall({.bank = event.place.bank,
                                           .query = query,
                                           .k = reminder_candidates,
                                           .min_score = floor,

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
                        !has_tag(each, compaction_tag) && texts.insert(passage).second;
    if (is_new) {
      made.text += reminder_line(each, passage, lead);
      made.ids.push_back(each.id);
    }
    return is_new;
  };
  std::size_t shown = 0;
  std::size_t tool_runs = 0;
  for (const auto& hit : found.hits) {
    if (shown == max_reminders || hit.score < least_share_of_best_hit * found.hits.front().score) {
      break;
    }
    const bool matches_itself = hit.signals.contains("words") || hit.signals.contains("vectors");
    const bool is_one_too_many =
        has_tag(hit.item, hook_tag::tool_run) && ++tool_runs > max_tool_runs;
    if (!matches_itself || is_one_too_many ||
        !add(hit.item, hit.passage ? hit.passage->text : hit.item.content.text(), "- ")) {
      continue;
    }
    ++shown;
    // A question is of little use without its answer.
    if (const auto reply = reply_to(memory, event.place.bank, hit.item)) {
      add(*reply, reply->content.text(), "  ");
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
