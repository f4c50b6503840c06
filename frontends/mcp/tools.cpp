#include "frontends/mcp/tools.hpp"

#include "frontends/support.hpp"

namespace memactor::frontend {
namespace {

namespace json = boost::json;

constexpr std::string_view tool_prefix = "memory_";

enum class effect : std::uint8_t { reads, adds, removes };

struct tool {
  std::string_view op;
  effect does;
  std::string_view purpose;
};

constexpr std::array tool_table{
    tool{"append", effect::adds, "Store notes for later. Each should make sense on its own."},
    tool{"recall", effect::reads, "Search memory for what best matches a question in plain words."},
    tool{"set_fact", effect::adds, "Remember a subject's named value, replacing the one before."},
    tool{"facts", effect::reads, "Read the current facts, or their history."},
    tool{"grep", effect::reads, "Find exact text, such as an id or a path."},
    tool{"expand", effect::reads,
         "Read a summary's sources, or a large item in pieces, by its id."},
    tool{"conflicts", effect::reads,
         "Check memory's health: duplicates, contradictions and stale items."},
    tool{"rollback", effect::removes,
         "Undo a write by its transaction, with all that was derived from it."},
    tool{"forget", effect::removes,
         "Erase items for good, with all that was derived from them. Give exactly one selector."}};

const tool* find_tool(std::string_view name, const mcp_options& options) {
  const auto* found = std::ranges::find(
      tool_table, name.starts_with(tool_prefix) ? name.substr(tool_prefix.size()) : "", &tool::op);
  return found == tool_table.end() || (found->op == "forget" && !options.allow_forget) ? nullptr
                                                                                       : found;
}

const operation& operation_of(const tool& offered) {
  return *std::ranges::find(operations(), offered.op, &operation::name);
}

/// The operation's own schema, less the fields that would only distract a model. They still work.
json::object input_schema(const tool& offered) {
  auto schema = operation_of(offered).request_schema();
  auto& properties = schema.at("properties").as_object();
  for (const auto* field :
       {"agent", "cycle", "key", "timeout_ms", "vector", "weights", "without", "redact",
        "redaction_text", "tier", "at", "max_sensitivity", "min_confidence", "max_age_seconds",
        "include_superseded", "min_score", "now", "banks"}) {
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
  const auto whole = operation_of(offered).reply_schema();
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
  const auto* object = fields.if_object();
  const auto* trust = object != nullptr ? object->if_contains("trust") : nullptr;
  const auto* items = object != nullptr ? object->if_contains("items") : nullptr;
  return (trust != nullptr && (*trust == "user" || *trust == "verified")) ||
         (items != nullptr && items->is_array() &&
          std::ranges::any_of(items->get_array(), claims_high_trust));
}

} // namespace

json::array mcp_tools::definitions() const {
  json::array all;
  for (const auto& each : tool_table) {
    if (const auto name = fmt::format("{}{}", tool_prefix, each.op); offers(name)) {
      all.push_back(json::object{
          {"name", name},
          {"description", each.purpose},
          {"inputSchema", input_schema(each)},
          {"outputSchema", output_schema(each)},
          {"annotations", json::object{{"readOnlyHint", each.does == effect::reads},
                                       {"destructiveHint", each.does == effect::removes},
                                       {"idempotentHint", each.does != effect::adds},
                                       {"openWorldHint", false}}}});
    }
  }
  return all;
}

bool mcp_tools::offers(std::string_view name) const { return find_tool(name, options_) != nullptr; }

result<json::value> mcp_tools::call(std::string_view name, json::object arguments) const {
  if (arguments.contains("agent")) {
    return error{error_code::denied, "a tool call cannot name an agent"};
  }
  if (!arguments.contains("banks") && arguments["bank"].is_null()) {
    arguments["bank"] = options_.bank;
  }
  if (options_.agent) {
    arguments["agent"] = *options_.agent;
  }
  const json::value fields(std::move(arguments));
  if (!options_.agent && claims_high_trust(fields)) {
    return error{error_code::denied, "a model may write with trust up to inferred"};
  }
  return operation_of(*find_tool(name, options_)).run(memory_, fields);
}

} // namespace memactor::frontend
