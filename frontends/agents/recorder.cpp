#include "frontends/agents/recorder.hpp"

#include "frontends/agents/instructions.hpp"
#include "frontends/agents/tool_run.hpp"
#include "frontends/own_text.hpp"
#include "frontends/support.hpp"

namespace memactor::frontend {

namespace {

imported_item turn_of(std::string_view role, const std::string& text) {
  return {.kind = item_kind::message,
          .message = boost::json::object{{"role", role}, {"content", text}}};
}

std::vector<imported_item> items_of_prompt(const hook_event& event, const std::string& prompt,
                                           const std::vector<std::string>& recalled) {
  const auto source = text_in(event.fields, "source");
  const bool is_typed = (source.empty() || source == "user" || source == "sdk") &&
                        text_in(event.fields, "agent_id").empty();
  std::vector items{turn_of("user", prompt)};
  if (!recalled.empty()) {
    items.front().with.metadata["recalled"] = boost::json::array(recalled.begin(), recalled.end());
  }
  if (!is_typed) {
    // A program or a model wrote it, so it is no turn of the user's.
    return {{.content = prompt,
             .with = {.source = "automatic prompt",
                      .trust = trust_level::external,
                      .metadata = items.front().with.metadata}}};
  }
  items.front().id = "prompt";
  for (const auto& sentence : standing_instructions(prompt)) {
    // Derived from the prompt, so that it is erased with it.
    items.push_back(
        {.content = sentence,
         .with = {.source = "user", .derived_from = {"prompt"}, .tags = {hook_tag::instruction}}});
  }
  return items;
}

std::vector<imported_item> items_of(const hook_event& event,
                                    const std::vector<std::string>& recalled) {
  const auto said = [&](const char* field) {
    return std::string(trimmed(without_own_text(text_in(event.fields, field))));
  };
  if (event.name == "UserPromptSubmit" && !said("prompt").empty()) {
    return items_of_prompt(event, said("prompt"), recalled);
  }
  const auto reply = said("last_assistant_message");
  if (event.name == "Stop" && !reply.empty()) {
    return {turn_of("assistant", reply)};
  }
  if (event.name == "SubagentStop" && !reply.empty()) {
    return {{.content = reply, .with = {.source = "subagent", .trust = trust_level::inferred}}};
  }
  if (event.name == "PostToolUse" || event.name == "PostToolUseFailure") {
    if (auto note = note_of_tool_run(event)) {
      return {*std::move(note)};
    }
  }
  return {};
}

} // namespace

void record_event(const runtime& memory, const hook_event& event,
                  const std::vector<std::string>& recalled) {
  auto items = items_of(event, recalled);
  for (auto& each : items) {
    each.with.session = event.session;
    each.with.tags.insert(each.with.tags.end(), {hook_tag::any, event.client});
  }
  if (!items.empty()) {
    unwrap(memory.import_items({event.place.bank, std::move(items)}));
  }
}

} // namespace memactor::frontend
