#include "frontends/mcp/schemas.hpp"

#include "frontends/support.hpp"

#include <memactor/tools.hpp>

#include <re2/re2.h>

namespace memactor::frontend {
namespace {

namespace json = boost::json;

constexpr std::array unoffered_fields{
    "agent", "cycle", "key", "timeout_ms", "traceparent", "vector", "weights", "without", "redact",
    "redaction_text", "tier", "at", "max_sensitivity", "min_confidence", "max_age_seconds",
    "include_superseded", "min_score", "now", "banks", "bank_prefix", "include_hidden",
    "mask_secrets", "ignore_case", "max_trust",
    // Gemini refuses an object that has no properties.
    "metadata", "where"};

void simplify(json::object& schema) {
  schema.erase("additionalProperties");
  schema.erase("title");
  auto& type = schema["type"];
  if (type.is_null() || (type.is_array() && std::ranges::count(type.get_array(), "string") != 0)) {
    type = "string";
  } else if (type.is_array()) {
    type = json::value(type.get_array().front());
  }
  if (auto* element = schema.if_contains("items")) {
    simplify(element->as_object());
  }
  auto* properties = schema.if_contains("properties");
  if (properties == nullptr) {
    return;
  }
  for (const auto* field : unoffered_fields) {
    properties->as_object().erase(field);
  }
  for (auto& property : properties->as_object()) {
    simplify(property.value().as_object());
    if (property.key() == "trust") {
      property.value().as_object()["enum"] = json::array{"external", "inferred"};
    }
  }
}

/// One flat object for all kinds of write, since few providers take a union.
json::object schema_of_write() {
  json::object properties{{"op", json::object{{"type", "string"},
                                              {"enum", json::array(writes_for_models.begin(),
                                                                   writes_for_models.end())}}}};
  constexpr std::array usual_fields{"content", "tags", "derived_from", "subject", "name", "value",
                                    "id",      "ids",  "claim",        "done",    "items"};
  for (const auto op : writes_for_models) {
    const auto schema = offered_schema(find_operation(op));
    for (const auto& property : schema.at("properties").as_object()) {
      if (std::ranges::count(usual_fields, property.key()) != 0) {
        properties.emplace(property.key(), property.value());
      }
    }
  }
  return {{"type", "object"},
          {"properties", std::move(properties)},
          {"required", json::array(1, "op")}};
}

void drop_additions(json::value& given, const json::value& schema, bool removes) {
  static const RE2 clients_own(R"((?i)_.*|(?:tool_?)?(?:call|use|request)_?id)");
  if (given.is_array()) {
    for (auto& element : given.get_array()) {
      drop_additions(element, member(schema, "items"), removes);
    }
  }
  const auto* properties = member(schema, "properties").if_object();
  if (!given.is_object() || properties == nullptr) {
    return;
  }
  std::vector<std::string> names;
  for (const auto& property : *properties) {
    names.emplace_back(property.key());
  }
  json::object kept;
  for (auto& field : given.get_object()) {
    const std::string name(field.key());
    if (const auto* property = properties->if_contains(name)) {
      drop_additions(field.value(), *property, removes);
    } else if (RE2::FullMatch(name, clients_own) || (!removes && !closest_word(name, names))) {
      continue;
    }
    kept[name] = std::move(field.value());
  }
  given = std::move(kept);
}

} // namespace

json::object offered_schema(const operation& op) {
  auto schema = op.request_schema();
  simplify(schema);
  auto& properties = schema.at("properties").as_object();
  if (op.name == "transact") {
    properties.at("writes").as_object()["items"] = schema_of_write();
  }
  if (op.name == "watch" || op.name == "claim") {
    for (const auto* seldom : {"min_trust", "since", "until", "any_tags", "role", "kind"}) {
      properties.erase(seldom);
    }
  }
  auto& required = schema.at("required").as_array();
  required.erase(std::remove(required.begin(), required.end(), "bank"), required.end());
  return schema;
}

json::object understood_arguments(json::object schema, json::object arguments, bool removes) {
  auto& required = schema.at("required").as_array();
  required.erase(std::remove(required.begin(), required.end(), "bank"), required.end());
  json::value mended(mend_arguments(std::move(arguments), schema));
  drop_additions(mended, schema, removes);
  return std::move(mended.get_object());
}

} // namespace memactor::frontend
