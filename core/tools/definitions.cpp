#include "core/tools/definitions.hpp"

#include "core/base/failure.hpp"
#include "core/base/text.hpp"

#include <memactor/json.hpp>

namespace memactor::detail {
namespace {

namespace json = boost::json;

struct tool_argument {
  std::string_view name;
  std::string_view type;
  std::string_view meaning;
  bool required = false;
};

struct model_tool {
  std::string_view op;
  std::string_view purpose;
  std::vector<tool_argument> arguments;
};

/// The bank and the agent are the host's to add. New tools go at the end.
const std::vector<model_tool>& model_tools() {
  constexpr tool_argument cursor{"cursor", "string", "From the previous reply, to read on"};
  static const std::vector<model_tool> tools{
      {"grep",
       "Find exact text in memory, such as an id, a path or an error message. It also searches "
       "turns that are no longer in the conversation.",
       {{"pattern", "string", "The text to find, in any case", true},
        {"regex", "boolean", "Read the pattern as a regular expression"},
        cursor}},
      {"expand",
       "Read the full text behind an id from a summary, a preview or a search. Use it to see what "
       "an earlier call returned, instead of making that call again.",
       {{"id", "string", "The id, exactly as it was shown", true},
        {"max_tokens", "integer", "The most tokens to return"},
        cursor}},
      {"describe",
       "Show a summary's size, dates and parts, to decide whether to expand it.",
       {{"id", "string", "The summary's id", true}}},
      {"recall",
       "Search notes, facts and past conversations. Use it when the user refers to something "
       "earlier, before you start a task that may have a history, and before you ask for what they "
       "may have told you already.",
       {{"query", "string", "What you want to know, in plain words, with any names and dates",
         true},
        {"k", "integer", "The most results to return; 10 by default"}}},
      {"facts",
       "Read what is currently known about a person, project or thing. Do so before you set a "
       "fact, to reuse its name.",
       {{"subject", "string", "As memory_subjects lists it", true},
        {"name", "string", "Only the fact of this name"},
        cursor}},
      {"set_fact",
       "Remember a value that may change, such as a preference, an address or a status. It "
       "replaces the earlier value of the same subject and name.",
       {{"subject", "string", "Who or what it is about, such as user or billing-service", true},
        {"name", "string", "A short snake_case key, such as contact_method", true},
        {"value", "string", "The value that holds now", true}}},
      {"save_note",
       "Keep something that a later conversation will need: a decision and its reason, a "
       "correction, a rule, or how a hard problem was solved. Do not save secrets, small talk, or "
       "what can easily be looked up again.",
       {{"content", "string", "One point that makes sense on its own, with names and dates in full",
         true}}},
      {"subjects", "List the people, projects and things that memory has facts about.", {cursor}},
      {"revise",
       "Correct a note or fact that is wrong or out of date. The new text takes its place, so "
       "prefer this to saving a second note that contradicts it.",
       {{"id", "string", "The item's id, exactly as it was shown", true},
        {"content", "string", "The whole new text of a note, or the new value of a fact", true}}},
      {"retract",
       "Withdraw notes or facts that should not have been saved, with all that was made from them. "
       "To change one, use memory_revise.",
       {{"ids", "array", "The items' ids, exactly as they were shown", true}}}};
  return tools;
}

json::object schema_of(const model_tool& tool) {
  json::object properties;
  json::array required;
  for (const auto& argument : tool.arguments) {
    properties[argument.name] =
        json::object{{"type", argument.type}, {"description", argument.meaning}};
    if (argument.type == "array") {
      properties[argument.name].as_object()["items"] = json::object{{"type", "string"}};
    }
    if (argument.required) {
      required.emplace_back(argument.name);
    }
  }
  return {{"type", "object"}, {"properties", properties}, {"required", required}};
}

json::object definition_of(const model_tool& tool, message_format format) {
  json::object definition{{"name", fmt::format("{}{}", tool_name_prefix, tool.op)},
                          {"description", tool.purpose}};
  if (format == message_format::ai_sdk) {
    definition["type"] = "function";
    definition["inputSchema"] = schema_of(tool);
    return definition;
  }
  definition[format == message_format::anthropic ? "input_schema" : "parameters"] = schema_of(tool);
  if (format == message_format::openai_responses) {
    definition["type"] = "function";
    definition["strict"] = false;
  }
  if (format == message_format::openai) {
    return {{"type", "function"}, {"function", definition}};
  }
  return definition;
}

const model_tool& tool_named(std::string_view name) {
  std::string known;
  for (const auto& tool : model_tools()) {
    const auto full_name = fmt::format("{}{}", tool_name_prefix, tool.op);
    if (name == full_name) {
      return tool;
    }
    known += known.empty() ? full_name : ", " + full_name;
  }
  invalid("there is no tool named {}; the tools are {}", quoted(name), known);
}

json::object arguments_of(const run_tool_request& request) {
  auto given = request.arguments.value_or(json::object());
  if (const auto* text = given.if_string()) {
    auto parsed = trimmed(*text).empty() ? json::value(json::object()) : parse_json(*text);
    if (!parsed) {
      invalid("{} is not JSON: {}", field_name{"arguments"}, parsed.error().message);
    }
    given = *std::move(parsed);
  }
  if (!given.is_object()) {
    invalid("{} must be an object", field_name{"arguments"});
  }
  return std::move(given.get_object());
}

} // namespace

tool_call read_tool_call(const run_tool_request& request) {
  const auto& tool = tool_named(request.name);
  const auto given = mend_arguments(arguments_of(request), schema_of(tool));
  std::vector<std::string> names;
  for (const auto& argument : tool.arguments) {
    names.emplace_back(argument.name);
  }
  tool_call call{tool.op, {{"bank", request.bank}}, {}};
  for (const auto& member : given) {
    if (std::ranges::count(tool.arguments, std::string_view(member.key()), &tool_argument::name) !=
        0) {
      call.fields[member.key()] = member.value();
    } else if (const auto meant = closest_word(member.key(), names)) {
      invalid("{} has no argument {}; did you mean '{}'?", request.name, quoted(member.key()),
              *meant);
    } else {
      call.ignored.emplace_back(member.key());
    }
  }
  for (const auto& argument : tool.arguments) {
    const auto* value = given.if_contains(argument.name);
    if (argument.required && (value == nullptr || value->is_null())) {
      invalid("{} needs the argument '{}'", request.name, argument.name);
    }
  }
  // A fact's value may be any JSON, although the schema asks for text.
  if (tool.op == "set_fact") {
    call.fields["value"] = arguments_of(request).at("value");
  }
  // A model seldom spells a subject the same way twice.
  if (tool.op == "set_fact" || tool.op == "facts") {
    call.fields["ignore_case"] = true;
  }
  return call;
}

} // namespace memactor::detail

namespace memactor {

boost::json::array tool_definitions(message_format format) {
  boost::json::array definitions;
  for (const auto& tool : detail::model_tools()) {
    definitions.push_back(detail::definition_of(tool, format));
  }
  if (format == message_format::gemini) {
    return boost::json::array(1, boost::json::object{{"functionDeclarations", definitions}});
  }
  return definitions;
}

} // namespace memactor
