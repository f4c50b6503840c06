#include "frontends/mcp/tools.hpp"

#include "frontends/mcp/notmemory_tools.hpp"
#include "frontends/mcp/reply_cap.hpp"
#include "frontends/mcp/schemas.hpp"
#include "frontends/support.hpp"

#include <memactor/tools.hpp>

#include <fmt/format.h>

namespace memactor::frontend {
namespace {

namespace json = boost::json;

constexpr std::string_view tool_prefix = "memory_";

/// Which of the two ways of replying lists a tool.
enum class listed_in : std::uint8_t { full, compact, both, full_or_team, team };

/// Clients give up on a call after a minute.
constexpr std::uint64_t max_tool_wait_ms = 50'000;

struct tool {
  std::string_view op;
  tool_effect does;
  listed_in listed;
  /// Empty for a tool that `tools` describes.
  std::string_view purpose{};
};

constexpr std::array tool_table{
    tool{
        "append", tool_effect::adds, listed_in::full,
        "Keep notes that a later conversation will need: decisions and their reasons, corrections, "
        "rules, and how hard problems were solved. Each should make sense on its own. Do not store "
        "secrets or small talk."},
    tool{"recall", tool_effect::reads, listed_in::both},
    tool{"set_fact", tool_effect::adds, listed_in::both},
    tool{"facts", tool_effect::reads, listed_in::both},
    tool{"grep", tool_effect::reads, listed_in::both},
    tool{"expand", tool_effect::reads, listed_in::both},
    tool{"conflicts", tool_effect::reads, listed_in::full,
         "Check memory's health: duplicates, contradictions and stale items."},
    tool{"rollback", tool_effect::removes, listed_in::full,
         "Undo a write by its transaction, with all that was derived from it."},
    tool{
        "forget", tool_effect::removes, listed_in::both,
        "Erase items for good, with all that was derived from them. Use it only when the user asks "
        "you to forget something. Give exactly one selector."},
    tool{"subjects", tool_effect::reads, listed_in::both},
    tool{"save_note", tool_effect::adds, listed_in::compact},
    tool{"describe", tool_effect::reads, listed_in::compact},
    tool{"revise", tool_effect::adds, listed_in::both},
    tool{"retract", tool_effect::removes, listed_in::both},
    tool{"watch", tool_effect::reads, listed_in::full_or_team,
         "Wait for what other agents store next. Pass each reply's cursor to the next call, and "
         "nothing is missed."},
    tool{"claim", tool_effect::adds, listed_in::full_or_team,
         "Take the oldest matching item as your task, so that no other agent works on it. Renew "
         "the claim before its lease ends, and release it when you stop."},
    tool{"renew_claim", tool_effect::adds, listed_in::full_or_team,
         "Keep your claim for longer. A conflict means that the task is no longer yours."},
    tool{"release_claim", tool_effect::adds, listed_in::full_or_team,
         "Give up your claim: with done if the task is finished, or without so that another agent "
         "takes it."},
    tool{"transact", tool_effect::adds, listed_in::full_or_team,
         "Make several writes at once, all or none, if every condition holds. To finish a task, "
         "save the result and release the claim with done."},
    tool{"tasks", tool_effect::reads, listed_in::team,
         "List the tasks that agents have claimed, and which are open, claimed or done."},
    tool{"fork", tool_effect::adds, listed_in::team,
         "Copy a bank into a new one, to try something without changing the original."},
    tool{"diff", tool_effect::reads, listed_in::team,
         "Show what was added, removed and revised since the seq of an earlier reply."},
    tool{"prompts", tool_effect::reads, listed_in::team,
         "List the prompts that a session's agents were given."},
    tool{"replay_prompt", tool_effect::reads, listed_in::team,
         "Show a past prompt as its model got it. With explain, also what was left out and why."}};

bool is_listed(const tool& offered, const mcp_options& options) {
  switch (offered.listed) {
  case listed_in::full: return !options.compact;
  case listed_in::compact: return options.compact;
  case listed_in::full_or_team: return !options.compact || options.team;
  case listed_in::team: return options.team;
  default: return true;
  }
}

const tool* find_tool(std::string_view name, const mcp_options& options) {
  const auto* found = std::ranges::find(
      tool_table, name.starts_with(tool_prefix) ? name.substr(tool_prefix.size()) : "", &tool::op);
  return found == tool_table.end() || (found->op == "forget" && !options.allow_forget) ? nullptr
                                                                                       : found;
}

bool has_compact_reply(const tool& offered) { return offered.purpose.empty(); }

/// A reply writes null for what is absent and may gain fields, so only what is always there is
/// promised.
json::object output_schema(const tool& offered) {
  const auto whole = find_operation(offered.op).reply_schema();
  json::object properties;
  for (const auto& name : whole.at("required").as_array()) {
    properties[name.as_string()] =
        json::object{{"type", whole.at("properties").at(name.as_string()).at("type")}};
  }
  return {{"type", "object"},
          {"properties", std::move(properties)},
          {"required", whole.at("required")}};
}

bool claims_high_trust(const json::value& fields) {
  const auto& trust = member(fields, "trust");
  const auto any_within = [&](std::string_view name) {
    const auto* list = member(fields, name).if_array();
    return list != nullptr && std::ranges::any_of(*list, claims_high_trust);
  };
  return trust == "user" || trust == "verified" || any_within("items") || any_within("writes");
}

bool names(const json::object& arguments, std::string_view field) {
  const auto* value = arguments.if_contains(field);
  return value != nullptr && !value->is_null() && *value != json::array();
}

/// What a model's own arguments cannot change.
void adapt_for_model(std::string_view op, json::object& fields, const mcp_options& options) {
  if (op == "recall" || op == "grep" || op == "expand" || op == "list" || op == "get" ||
      op == "watch" || op == "claim") {
    fields["mask_secrets"] = true;
    fields.erase("include_hidden");
  }
  if (op == "diff" || op == "replay_prompt") {
    fields["mask_secrets"] = true;
  }
  if (auto* wait = fields.if_contains("wait_ms");
      wait != nullptr && wait->is_number() && wait->to_number<double>() > max_tool_wait_ms) {
    *wait = max_tool_wait_ms;
  }
  if (auto* writes = fields.if_contains("writes"); writes != nullptr && writes->is_array()) {
    for (auto& write : writes->get_array()) {
      const auto named = member(write, "op");
      if (!named.is_string() || std::ranges::count(writes_for_models, named.get_string()) == 0) {
        invalid("each write needs an 'op', which is one of {}", fmt::join(writes_for_models, ", "));
      }
      adapt_for_model(named.get_string(), write.get_object(), options);
    }
  }
  if (op == "set_fact" || op == "facts") {
    fields["ignore_case"] = true;
  }
  if ((op == "revise" || op == "retract") && !options.agent) {
    fields["max_trust"] = "inferred";
  }
}

} // namespace

json::object tool_definition(std::string_view name, std::string_view purpose, tool_effect does,
                             json::object input, std::optional<json::object> output) {
  json::object definition{
      {"name", name},
      {"description", purpose},
      {"inputSchema", std::move(input)},
      {"annotations", json::object{{"readOnlyHint", does == tool_effect::reads},
                                   {"destructiveHint", does == tool_effect::removes},
                                   {"idempotentHint", does != tool_effect::adds},
                                   {"openWorldHint", false}}}};
  if (output) {
    definition["outputSchema"] = *std::move(output);
  }
  return definition;
}

mcp_tools::mcp_tools(const runtime& memory, mcp_options options)
    : mcp_tools(std::move(options), [memory](const operation& op, json::object fields) {
        return op.run(memory, json::value(std::move(fields)));
      }) {}

json::array mcp_tools::definitions() const {
  const auto for_models = tool_definitions(message_format::anthropic);
  json::array all;
  for (const auto& each : tool_table) {
    const auto name = fmt::format("{}{}", tool_prefix, each.op);
    if (!offers(name) || !is_listed(each, options_)) {
      continue;
    }
    const auto* for_model = std::ranges::find_if(
        for_models, [&](const json::value& other) { return other.at("name").as_string() == name; });
    const std::string_view purpose =
        for_model != for_models.end() ? for_model->at("description").as_string() : each.purpose;
    if (options_.compact && for_model != for_models.end()) {
      all.push_back(tool_definition(name, purpose, each.does,
                                    for_model->at("input_schema").as_object(), std::nullopt));
    } else {
      all.push_back(tool_definition(name, purpose, each.does,
                                    offered_schema(find_operation(each.op)), output_schema(each)));
    }
  }
  if (options_.notmemory_tools) {
    std::ranges::move(notmemory_definitions(), std::back_inserter(all));
  }
  return all;
}

bool mcp_tools::offers(std::string_view name) const {
  return find_tool(name, options_) != nullptr ||
         (options_.notmemory_tools && is_notmemory_tool(name));
}

result<tool_reply> mcp_tools::call(std::string_view name, json::object arguments,
                                   const json::object& context) const {
  if (arguments.contains("agent")) {
    return error{error_code::denied, "a tool call cannot name an agent"};
  }
  json::value reply;
  try {
    if (is_notmemory_tool(name)) {
      reply = call_notmemory_tool(*this, name, arguments, context);
      cut_to_cap(reply);
      return tool_reply{write_json(reply), std::move(reply)};
    }
    const auto& chosen = *find_tool(name, options_);
    if (options_.compact && has_compact_reply(chosen)) {
      return call_compact(name, std::move(arguments), context);
    }
    arguments = understood_arguments(find_operation(chosen.op).request_schema(),
                                     std::move(arguments), chosen.does == tool_effect::removes);
    if (!names(arguments, "bank") && !names(arguments, "banks") &&
        !names(arguments, "bank_prefix")) {
      arguments["bank"] = options_.bank;
    }
    arguments.insert(context.begin(), context.end());
    reply =
        run_within_cap(find_operation(chosen.op), std::move(arguments), [&](json::object fields) {
          return unwrap(run(chosen.op, std::move(fields)));
        });
  } catch (const failure& refused) {
    return refused.problem();
  }
  return tool_reply{write_json(reply), std::move(reply)};
}

result<tool_reply> mcp_tools::call_compact(std::string_view name, json::object arguments,
                                           const json::object& context) const {
  auto fields = context;
  fields["bank"] = options_.bank;
  fields["name"] = name;
  fields["arguments"] = std::move(arguments);
  const auto reply = run("run_tool", std::move(fields));
  if (!reply) {
    return reply.error();
  }
  return tool_reply{std::string(reply->at("text").as_string())};
}

result<json::value> mcp_tools::run(std::string_view op, json::object fields) const {
  if (op == "forget" && !options_.allow_forget) {
    return error{error_code::denied, "forgetting needs the server's --allow-forget"};
  }
  if (op == "forget" && (names(fields, "banks") || names(fields, "bank_prefix"))) {
    return error{error_code::denied, "a model may forget in only one bank at a time"};
  }
  if (options_.agent) {
    fields["agent"] = *options_.agent;
  }
  try {
    adapt_for_model(op, fields, options_);
  } catch (const failure& refused) {
    return refused.problem();
  }
  json::value request(std::move(fields));
  if (!options_.agent && claims_high_trust(request)) {
    return error{error_code::denied, "a model may write with trust up to inferred"};
  }
  return run_(find_operation(op), std::move(request.get_object()));
}

} // namespace memactor::frontend
