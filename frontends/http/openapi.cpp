#include "frontends/http/openapi.hpp"

#include "frontends/operations.hpp"
#include "frontends/support.hpp"

namespace memactor::frontend {
namespace {

namespace json = boost::json;

enum class direction : std::uint8_t { request, reply };

/// Moves each struct's schema to `components`, so that generated clients get named types.
class component_table {
public:
  json::object refer_to(json::object schema, direction way) {
    if (auto* elements = schema.if_contains("items")) {
      *elements = refer_to(elements->as_object(), way);
    }
    if (way == direction::reply && schema.contains("format")) {
      auto& types = schema.at("type").as_array();
      types.erase(std::remove(types.begin(), types.end(), "number"), types.end());
    }
    if (way == direction::reply) {
      // With one, generators take a field that may be absent for one that is always there.
      schema.erase("default");
    }
    if (!schema.contains("title")) {
      if (takes_objects(schema)) {
        schema.emplace("additionalProperties", true);
      }
      return schema;
    }
    for (auto& property : schema.at("properties").as_object()) {
      auto described = refer_to(property.value().as_object(), way);
      const bool required =
          std::ranges::count(schema.at("required").as_array(), json::value(property.key())) != 0;
      // A request may give null for whatever it may leave out.
      property.value() =
          way == direction::request && !required ? or_null(std::move(described)) : described;
    }
    if (way == direction::reply) {
      // A later version may add fields.
      schema.erase("additionalProperties");
    }
    const bool may_be_null = std::ranges::count(list_in(schema, "type"), json::value("null")) != 0;
    schema["type"] = "object";
    const std::string name(schema.at("title").as_string());
    schemas.emplace(name, std::move(schema));
    json::object reference{{"$ref", "#/components/schemas/" + name}};
    return way == direction::reply && may_be_null ? or_null(std::move(reference)) : reference;
  }

  json::object schemas;

private:
  static bool takes_objects(const json::object& schema) {
    return member(schema, "type") == "object" ||
           std::ranges::count(list_in(schema, "type"), json::value("object")) != 0;
  }

  static json::object or_null(json::object schema) {
    json::object outer;
    // A default stays inside, since generators take a field with one of its own for required.
    if (schema.contains("description")) {
      outer["description"] = schema.at("description");
      schema.erase("description");
    }
    outer["anyOf"] = json::array{std::move(schema), json::object{{"type", "null"}}};
    return outer;
  }
};

json::object content_of(json::object schema, const char* type = "application/json") {
  return {{type, json::object{{"schema", std::move(schema)}}}};
}

json::object with_ok(json::object schema, bool ok) {
  schema.at("properties").as_object()["ok"] = json::object{{"type", "boolean"}, {"const", ok}};
  schema.at("required").as_array().emplace_back("ok");
  return schema;
}

json::object responses_with(json::object success) {
  return {{"200", json::object{{"description", "Success"}, {"content", std::move(success)}}},
          {"default", json::object{{"$ref", "#/components/responses/failure"}}}};
}

json::object query_parameter(const char* name, const char* meaning) {
  return {{"name", name},
          {"in", "query"},
          {"description", meaning},
          {"schema", json::object{{"type", "string"}}}};
}

std::string_view word_for(repeat_safety repeat) {
  switch (repeat) {
  case repeat_safety::always: return "always";
  case repeat_safety::with_key: return "with_key";
  case repeat_safety::never: break;
  }
  return "never";
}

void add_other_routes(json::object& paths) {
  const auto add = [&](const char* path, const char* id, const char* summary,
                       const char* type) -> json::object& {
    json::object get{{"operationId", id},
                     {"summary", summary},
                     {"responses", responses_with(content_of({}, type))}};
    auto& methods = paths.emplace(path, json::object()).first->value().as_object();
    return (methods["get"] = std::move(get)).as_object();
  };
  add("/healthz", "health", "Tell that the process answers", "application/json")["security"] =
      json::array();
  add("/readyz", "readiness", "Tell that the store can be reached",
      "application/json")["security"] = json::array();
  add("/v1/about", "about", "Tell whose the token is, and which version and store this is",
      "application/json");
  add("/metrics", "metrics", "Read the Prometheus metrics", "text/plain");
  add("/v1/watch", "follow", "Follow a bank's items; the query takes the fields of watch",
      "text/event-stream")["parameters"] =
      json::array{query_parameter("bank", "The bank's name"),
                  query_parameter("tags", "Only items with all of these tags, with commas between"),
                  query_parameter("cursor", "An event's id, in place of Last-Event-ID"),
                  query_parameter("from_start", "With true, begin with the first item")};
  add("/v1/events", "events", "Follow trace events", "text/event-stream")["parameters"] =
      json::array{
          query_parameter("bank", "Only this bank's events"),
          query_parameter("type", "Only these types, with commas between"),
          query_parameter("after",
                          "An event's id, in place of Last-Event-ID; 0 is the start of the log")};
}

} // namespace

json::object openapi_document() {
  component_table components;
  json::object paths;
  for (const auto& op : operations()) {
    paths[fmt::format("/v1/{}", op.name)].emplace_object()["post"] = json::object{
        {"operationId", op.name},
        {"summary", op.summary},
        {"x-repeat", word_for(op.repeat)},
        {"requestBody",
         json::object{{"required", !op.request_schema().at("required").as_array().empty()},
                      {"content",
                       content_of(components.refer_to(op.request_schema(), direction::request))}}},
        {"responses", responses_with(content_of(components.refer_to(
                          with_ok(op.reply_schema(), true), direction::reply)))}};
  }
  add_other_routes(paths);
  auto refused =
      components.refer_to(with_ok({{"title", "failure"},
                                   {"type", "object"},
                                   {"properties", json::object{{"error", json_schema<error>()}}},
                                   {"required", json::array(1, "error")}},
                                  false),
                          direction::reply);
  return {{"openapi", "3.1.0"},
          {"info", json::object{{"title", "memactor"}, {"version", version()}}},
          {"security", json::array(1, json::object{{"bearer", json::array()}})},
          {"paths", std::move(paths)},
          {"components",
           json::object{
               {"schemas", std::move(components.schemas)},
               {"responses",
                json::object{{"failure",
                              json::object{{"description", "The error, whose code sets the status"},
                                           {"content", content_of(std::move(refused))}}}}},
               {"securitySchemes",
                json::object{{"bearer", json::object{{"type", "http"}, {"scheme", "bearer"}}}}}}}};
}

} // namespace memactor::frontend
