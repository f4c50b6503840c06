// Tool definitions through which an agent reaches its own past.

#include "core/formats/message.hpp"

#include <memactor/json.hpp>
#include <memactor/operations.hpp>

namespace memactor::detail {
namespace {

namespace json = boost::json;

/// The first `required` of `fields` must be given. The bank and the agent are the host's to add.
template <class Request>
json::object define_tool(std::string_view name, std::string_view purpose,
                         const std::vector<const char*>& fields, std::ptrdiff_t required) {
  const auto schema = json_schema<Request>();
  json::object properties;
  for (const auto* field : fields) {
    auto property = schema.at("properties").at(field).as_object();
    // Not every provider takes defaults, bounds or a value without a type.
    property.erase("default");
    property.erase("minimum");
    property.emplace("type", "string");
    properties[field] = std::move(property);
  }
  return {{"name", name},
          {"description", purpose},
          {"parameters",
           json::object{{"type", "object"},
                        {"properties", std::move(properties)},
                        {"required", json::array(fields.begin(), fields.begin() + required)}}}};
}

} // namespace

json::array tool_definitions(message_format format) {
  std::vector<json::object> tools{
      define_tool<grep_request>(
          "memory_grep",
          "Find exact text anywhere in memory, including turns that were summarised.",
          {"pattern", "regex", "cursor"}, 1),
      define_tool<expand_request>(
          "memory_expand",
          "Read what a summary was made from, or the full text behind a preview, by its id.",
          {"id", "max_tokens", "cursor"}, 1),
      define_tool<describe_request>(
          "memory_describe", "Show a summary's size, time span and children before expanding it.",
          {"id"}, 1),
      define_tool<recall_request>(
          "memory_recall", "Search memory for what best matches a question.", {"query", "k"}, 1),
      define_tool<facts_request>("memory_facts", "Read the current facts about a subject.",
                                 {"subject", "name"}, 1),
      define_tool<set_fact_request>("memory_set_fact",
                                    "Remember a fact, replacing its earlier value.",
                                    {"subject", "name", "value"}, 3)};
  json::array shaped;
  for (auto& tool : tools) {
    if (format == message_format::anthropic) {
      auto parameters = tool["parameters"];
      tool.erase("parameters");
      tool["input_schema"] = std::move(parameters);
    } else if (format == message_format::openai_responses) {
      tool["type"] = "function";
      tool["strict"] = false;
    }
    shaped.push_back(format == message_format::openai
                         ? json::object{{"type", "function"}, {"function", tool}}
                         : tool);
  }
  return format == message_format::gemini
             ? json::array(1, json::object{{"functionDeclarations", shaped}})
             : shaped;
}

} // namespace memactor::detail
