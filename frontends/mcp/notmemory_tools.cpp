#include "frontends/mcp/notmemory_tools.hpp"

#include "frontends/field_names.hpp"
#include "frontends/mcp/schemas.hpp"
#include "frontends/support.hpp"

namespace memactor::frontend {
namespace {

namespace json = boost::json;

/// One call of such a tool.
struct notmemory_call {
  const mcp_tools& tools;
  json::value arguments;
  const json::object& context;

  const json::value& operator[](std::string_view name) const { return member(arguments, name); }

  result<json::value> attempt(std::string_view op, json::object fields) const {
    fields.insert(context.begin(), context.end());
    return tools.run(op, std::move(fields));
  }
  json::value run(std::string_view op, json::object fields) const {
    return unwrap(attempt(op, std::move(fields)));
  }
};

json::object entry_of(const json::value& item) {
  const auto& trust = member(item, "trust");
  return {{"id", item.at("id")},
          {"content", member(item, "content")},
          {"context", member(member(item, "metadata"), "context")},
          {"source", member(item, "source")},
          {"confidence", member(item, "confidence")},
          {"trust_level", trust == "verified"   ? "validated"
                          : trust == "external" ? "hypothesis"
                                                : "active"},
          {"timestamp", item.at("time")},
          {"transaction_id", member(item, "transaction")}};
}

json::object retain(const notmemory_call& call) {
  json::object item{
      {"content", call["content"]}, {"source", call["source"]}, {"confidence", call["confidence"]}};
  if (!call["context"].is_null()) {
    item["metadata"] = json::object{{"context", call["context"]}};
  }
  const auto stored =
      call.run("append", {{"bank", call["bank_id"]}, {"items", json::array(1, item)}});
  // The write stands even if the writer may not read it back.
  const auto found =
      call.attempt("get", {{"bank", call["bank_id"]}, {"id", stored.at("ids").at(0)}});
  auto entry = found ? entry_of(found->at("item"))
                     : json::object{{"id", stored.at("ids").at(0)},
                                    {"transaction_id", stored.at("transaction")}};
  entry["bank_id"] = call["bank_id"];
  return entry;
}

json::object recall_entries(const notmemory_call& call) {
  json::array entries;
  std::uint64_t tokens = 0;
  const auto found = call.run(
      "recall", {{"bank", call["bank_id"]}, {"query", call["query"]}, {"k", call["limit"]}});
  for (const auto& hit : found.at("hits").as_array()) {
    entries.push_back(entry_of(hit.at("item")));
    const auto& count = member(hit.at("item"), "tokens");
    tokens += count.is_number() ? count.to_number<std::uint64_t>() : 0;
  }
  return {{"bank_id", call["bank_id"]},
          {"query", call["query"]},
          {"token_count", tokens},
          {"entries", std::move(entries)}};
}

/// The call names no bank, so each one is asked.
json::object roll_back(const notmemory_call& call) {
  error last{error_code::not_found, "no bank has this transaction"};
  json::value cursor;
  do {
    const auto page = call.run("banks", {{"cursor", cursor}, {"limit", 1000}});
    for (const auto& bank : page.at("banks").as_array()) {
      const auto undone = call.attempt(
          "rollback", {{"bank", bank.at("name")}, {"transaction", call["transaction_id"]}});
      if (undone) {
        return {{"transaction_id", call["transaction_id"]},
                {"entries_reversed", undone->at("retracted").as_array().size()},
                {"success", true}};
      }
      last = undone.error().code == error_code::not_found ? last : undone.error();
    }
    cursor = page.at("cursor");
  } while (!cursor.is_null());
  throw failure(last);
}

json::object forget_entries(const notmemory_call& call) {
  const auto done = call.run("forget", {{"bank", call["bank_id"]}, {"ids", call["entry_ids"]}});
  return {{"bank_id", call["bank_id"]},
          {"entries_tombstoned", done.at("erased").as_array().size()},
          {"state", done.at("state")}};
}

json::object health(const notmemory_call& call) {
  call.run("banks", {{"limit", 1}});
  return {{"status", "ok"}, {"version", version()}};
}

struct notmemory_tool {
  std::string_view name;
  tool_effect does;
  std::string_view purpose;
  std::string_view schema;
  json::object (*answer)(const notmemory_call&);
};

constexpr std::array notmemory_table{
    notmemory_tool{"notmemory_retain", tool_effect::adds, "Store one entry in a bank.",
                   R"({"required":["bank_id","content"],"properties":{"bank_id":{"type":"string"},
                 "content":{"type":["object","string"]},"context":{"type":"string"},
                 "source":{"type":"string"},"confidence":{"type":"number","default":1}}})",
                   retain},
    notmemory_tool{"notmemory_recall", tool_effect::reads,
                   "Search a bank, or without a query list its newest entries.",
                   R"({"required":["bank_id"],"properties":{"bank_id":{"type":"string"},
                 "query":{"type":"string"},"limit":{"type":"integer","default":10}}})",
                   recall_entries},
    notmemory_tool{
        "notmemory_rollback", tool_effect::removes,
        "Undo the write that returned this transaction id.",
        R"({"required":["transaction_id"],"properties":{"transaction_id":{"type":"string"}}})",
        roll_back},
    notmemory_tool{"notmemory_forget", tool_effect::removes, "Erase these entries for good.",
                   R"({"required":["bank_id","entry_ids"],"properties":{"bank_id":{"type":"string"},
                 "entry_ids":{"type":"array","items":{"type":"string"}}}})",
                   forget_entries},
    notmemory_tool{"notmemory_health", tool_effect::reads, "Check that the store answers.",
                   R"({"required":[],"properties":{}})", health}};

} // namespace

json::array notmemory_definitions() {
  json::array all;
  for (const auto& each : notmemory_table) {
    auto schema = unwrap(parse_json(each.schema)).as_object();
    schema["type"] = "object";
    // An object is taken too, but not every SDK converts a list of types.
    if (auto* content = schema.at("properties").as_object().if_contains("content")) {
      content->at("type") = "string";
    }
    all.push_back(tool_definition(each.name, each.purpose, each.does, std::move(schema),
                                  json::object{{"type", "object"}}));
  }
  return all;
}

bool is_notmemory_tool(std::string_view name) {
  return std::ranges::count(notmemory_table, name, &notmemory_tool::name) != 0;
}

json::value call_notmemory_tool(const mcp_tools& tools, std::string_view name,
                                const json::object& given, const json::object& context) {
  const auto& chosen = *std::ranges::find(notmemory_table, name, &notmemory_tool::name);
  const auto schema = unwrap(parse_json(chosen.schema));
  const auto arguments =
      understood_arguments(schema.as_object(), given, chosen.does == tool_effect::removes);
  const notmemory_call call{tools, arguments, context};
  for (const auto& each : arguments) {
    if (!schema.at("properties").as_object().contains(each.key())) {
      invalid("unknown field '{}'", std::string_view(each.key()));
    }
  }
  for (const auto& needed : schema.at("required").as_array()) {
    if (call[needed.as_string()].is_null()) {
      invalid("missing field '{}'", needed.as_string().c_str());
    }
  }
  static const field_spellings theirs{{"bank", "'bank_id'"},
                                      {"k", "'limit'"},
                                      {"ids", "'entry_ids'"},
                                      {"ids[]", "each of 'entry_ids'"},
                                      {"transaction", "'transaction_id'"},
                                      {"items[0].content", "'content'"},
                                      {"items[0].source", "'source'"},
                                      {"items[0].confidence", "'confidence'"}};
  try {
    return chosen.answer(call);
  } catch (const failure& refused) {
    throw failure(respelt(refused.problem(), theirs));
  }
}

} // namespace memactor::frontend
