#include "frontends/mcp/tools.hpp"

#include "frontends/mcp/notmemory_tools.hpp"
#include "frontends/support.hpp"

namespace memactor::frontend {
namespace {

namespace json = boost::json;

constexpr std::string_view tool_prefix = "memory_";

struct tool {
  std::string_view op;
  tool_effect does;
  std::string_view purpose;
};

constexpr std::array tool_table{
    tool{"append", tool_effect::adds, "Store notes for later. Each should make sense on its own."},
    tool{"recall", tool_effect::reads,
         "Search memory for what best matches a question in plain words."},
    tool{"set_fact", tool_effect::adds,
         "Remember a subject's named value, replacing the one before."},
    tool{"facts", tool_effect::reads, "Read the current facts, or their history."},
    tool{"grep", tool_effect::reads, "Find exact text, such as an id or a path."},
    tool{"expand", tool_effect::reads,
         "Read a summary's sources, or a large item in pieces, by its id."},
    tool{"conflicts", tool_effect::reads,
         "Check memory's health: duplicates, contradictions and stale items."},
    tool{"rollback", tool_effect::removes,
         "Undo a write by its transaction, with all that was derived from it."},
    tool{"forget", tool_effect::removes,
         "Erase items for good, with all that was derived from them. Give exactly one selector."}};

const tool* find_tool(std::string_view name, const mcp_options& options) {
  const auto* found = std::ranges::find(
      tool_table, name.starts_with(tool_prefix) ? name.substr(tool_prefix.size()) : "", &tool::op);
  return found == tool_table.end() || (found->op == "forget" && !options.allow_forget) ? nullptr
                                                                                       : found;
}

/// The operation's own schema, less the fields that would only distract a model. They still work.
json::object input_schema(const tool& offered) {
  auto schema = find_operation(offered.op).request_schema();
  auto& properties = schema.at("properties").as_object();
  for (const auto* field :
       {"agent", "cycle", "key", "timeout_ms", "traceparent", "vector", "weights", "without",
        "redact", "redaction_text", "tier", "at", "max_sensitivity", "min_confidence",
        "max_age_seconds", "include_superseded", "min_score", "now", "banks"}) {
    properties.erase(field);
  }
  auto& required = schema.at("required").as_array();
  required.erase(std::remove(required.begin(), required.end(), "bank"), required.end());
  schema.erase("additionalProperties");
  return schema;
}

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
  const auto* items = member(fields, "items").if_array();
  return trust == "user" || trust == "verified" ||
         (items != nullptr && std::ranges::any_of(*items, claims_high_trust));
}

} // namespace

json::object tool_definition(std::string_view name, std::string_view purpose, tool_effect does,
                             json::object input, json::object output) {
  return {{"name", name},
          {"description", purpose},
          {"inputSchema", std::move(input)},
          {"outputSchema", std::move(output)},
          {"annotations", json::object{{"readOnlyHint", does == tool_effect::reads},
                                       {"destructiveHint", does == tool_effect::removes},
                                       {"idempotentHint", does != tool_effect::adds},
                                       {"openWorldHint", false}}}};
}

mcp_tools::mcp_tools(const runtime& memory, mcp_options options)
    : mcp_tools(std::move(options), [memory](const operation& op, json::object fields) {
        return op.run(memory, json::value(std::move(fields)));
      }) {}

json::array mcp_tools::definitions() const {
  json::array all;
  for (const auto& each : tool_table) {
    if (const auto name = fmt::format("{}{}", tool_prefix, each.op); offers(name)) {
      all.push_back(
          tool_definition(name, each.purpose, each.does, input_schema(each), output_schema(each)));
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

result<json::value> mcp_tools::call(std::string_view name, json::object arguments,
                                    const json::object& context) const {
  if (arguments.contains("agent")) {
    return error{error_code::denied, "a tool call cannot name an agent"};
  }
  if (is_notmemory_tool(name)) {
    try {
      return call_notmemory_tool(*this, name, arguments, context);
    } catch (const refusal& refused) {
      return refused.cause();
    }
  }
  if ((!arguments.contains("banks") || arguments.at("banks").is_null()) &&
      arguments["bank"].is_null()) {
    arguments["bank"] = options_.bank;
  }
  arguments.insert(context.begin(), context.end());
  return run(find_tool(name, options_)->op, std::move(arguments));
}

result<json::value> mcp_tools::run(std::string_view op, json::object fields) const {
  if (op == "forget" && !options_.allow_forget) {
    return error{error_code::denied, "forgetting needs the server's --allow-forget"};
  }
  if (options_.agent) {
    fields["agent"] = *options_.agent;
  }
  json::value request(std::move(fields));
  if (!options_.agent && claims_high_trust(request)) {
    return error{error_code::denied, "a model may write with trust up to inferred"};
  }
  return run_(find_operation(op), std::move(request.get_object()));
}

} // namespace memactor::frontend
