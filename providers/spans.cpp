#include "providers/spans.hpp"

#include "core/base/text.hpp"
#include "core/secrets/scanner.hpp"

#include <memactor/json.hpp>

#include <re2/re2.h>

#include <map>

namespace memactor::detail {
namespace {

namespace json = boost::json;

constexpr std::size_t max_span_records = 100;
constexpr std::size_t max_span_text_bytes = 4096;

const json::value& field_in(const json::value& holder, std::string_view key) {
  static const json::value none;
  const auto* found = holder.is_object() ? holder.get_object().if_contains(key) : nullptr;
  return found != nullptr ? *found : none;
}

/// The items that a reply holds, whole or by id.
std::vector<const json::value*> records_in(const json::value& reply) {
  for (const auto* list : {"hits", "items", "facts", "erased", "retracted", "ids", "kept"}) {
    if (const auto* elements = field_in(reply, list).if_array()) {
      std::vector<const json::value*> records;
      for (const auto& each : *elements) {
        records.push_back(field_in(each, "item").is_object() ? &each.at("item") : &each);
      }
      return records;
    }
  }
  for (const auto* one : {"item", "id"}) {
    if (!field_in(reply, one).is_null()) {
      return {&reply.at(one)};
    }
  }
  return {};
}

const json::value& id_of(const json::value& record) {
  return record.is_object() ? field_in(record, "id") : record;
}

/// Empty where the conventions have no name for it.
std::string_view convention_for(std::string_view op, const json::value& request, bool has_records) {
  static const std::map<std::string_view, std::string_view> names{
      {"append", "create_memory"}, {"add_messages", "create_memory"},
      {"copy", "create_memory"},   {"import_items", "create_memory"},
      {"sync", "upsert_memory"},   {"set_fact", "upsert_memory"},
      {"revise", "update_memory"}, {"pin", "update_memory"},
      {"unpin", "update_memory"},  {"promote", "update_memory"},
      {"recall", "search_memory"}, {"grep", "search_memory"},
      {"facts", "search_memory"},  {"list", "search_memory"},
      {"get", "search_memory"},    {"context", "search_memory"},
      {"expand", "search_memory"}, {"history", "search_memory"}};
  if (field_in(request, "dry_run") == true) {
    return "";
  }
  if (op == "forget") {
    // A delete that names no record may be read as wiping the store.
    return field_in(request, "all") == true ? "delete_memory_store"
           : has_records                    ? "delete_memory"
                                            : "";
  }
  const auto found = names.find(op);
  return found != names.end() ? found->second : "";
}

/// False if the caller's trace is not sampled. A malformed context starts a new trace.
bool continue_trace(span& made, const json::value& traceparent) {
  static const RE2 form("00-([0-9a-f]{32})-([0-9a-f]{16})-([0-9a-f]{2})");
  std::string trace;
  std::string parent;
  unsigned flags = 0;
  if (!traceparent.is_string() ||
      !RE2::FullMatch(std::string(traceparent.get_string()), form, &trace, &parent,
                      RE2::Hex(&flags)) ||
      trace.find_first_not_of('0') == std::string::npos ||
      parent.find_first_not_of('0') == std::string::npos) {
    return true;
  }
  made.trace_id = trace;
  made.parent_id = parent;
  made.parent_is_sampled = (flags & 1U) != 0;
  // The server's calls to itself have this trace, whatever the sampler says.
  return *made.parent_is_sampled || trace != "00000000000000000000000000000001";
}

std::string clipped_text(const json::value& content) {
  return std::string(
      prefix_of(content.is_string() ? std::string(content.get_string()) : write_json(content),
                max_span_text_bytes));
}

bool may_leave(const json::value& item, sensitivity_level ceiling) {
  const auto& word = field_in(item, "sensitivity");
  for (auto level = 0; level <= static_cast<int>(ceiling); ++level) {
    if (to_string(static_cast<sensitivity_level>(level)) ==
        (word.is_string() ? std::string_view(word.get_string()) : "internal")) {
      return true;
    }
  }
  return false;
}

void add_content(span& made, const json::value& request,
                 const std::vector<const json::value*>& records, sensitivity_level ceiling) {
  for (const auto* name : {"query", "pattern"}) {
    if (const auto& query = field_in(request, name); query.is_string()) {
      made.attributes["gen_ai.memory.query.text"] = clipped_text(query);
    }
  }
  const auto* written = field_in(request, "items").if_array();
  json::array shown;
  for (std::size_t i = 0; i < std::min(records.size(), max_span_records); ++i) {
    const bool is_new = written != nullptr && i < written->size();
    const auto& item = is_new ? (*written)[i] : *records[i];
    // What a new item inherits from its sources is not in the request.
    const bool known = !is_new || field_in(item, "derived_from").is_null();
    if (const auto& content = field_in(item, "content");
        !content.is_null() && known && may_leave(item, ceiling)) {
      shown.push_back(json::object{{"id", id_of(*records[i])}, {"content", clipped_text(content)}});
    }
  }
  if (!shown.empty()) {
    made.attributes["gen_ai.memory.records"] = write_json(shown);
  }
}

} // namespace

std::optional<span> span_of(std::string_view op, const json::value& request,
                            const result<json::value>& reply, const config& settings) {
  span made{"memactor." + std::string(op), {{"memactor.op", op}}};
  if (!continue_trace(made, field_in(request, "traceparent")) ||
      (settings.telemetry.follow_parent && made.parent_is_sampled == false)) {
    return std::nullopt;
  }
  const auto records = reply ? records_in(*reply) : std::vector<const json::value*>();
  const auto note = [&](const char* attribute, const json::value& value) {
    if (!value.is_null()) {
      made.attributes[attribute] = value;
    }
  };
  if (const auto name = convention_for(op, request, !records.empty()); !name.empty()) {
    made.attributes["gen_ai.operation.name"] = made.name = name;
  }
  note("gen_ai.memory.store.id", field_in(request, "bank"));
  note("gen_ai.agent.name", field_in(request, "agent"));
  if (!reply) {
    made.failed = true;
    made.attributes["error.type"] = to_string(reply.error().code);
    return made;
  }
  note("memactor.transaction", field_in(*reply, "transaction"));
  made.attributes["gen_ai.memory.record.count"] = records.size();
  if (records.size() == 1 || made.name == "delete_memory") {
    note("gen_ai.memory.record.id", id_of(*records.front()));
  }
  if (settings.telemetry.content) {
    add_content(made, request, records, settings.models.max_sensitivity);
    for (auto& attribute : made.attributes) {
      if (settings.secrets.policy != secrets_policy::ignore) {
        secret_scanner::of(settings.secrets).mask(attribute.value());
      }
    }
  }
  return made;
}

span span_of(const trace_event& event) {
  span made{"memactor." + std::string(to_string(event.type))};
  if (event.bank) {
    made.attributes["gen_ai.memory.store.id"] = *event.bank;
  }
  for (const auto& [name, count] : event.counts) {
    made.attributes["memactor.count." + name] = count;
  }
  return made;
}

} // namespace memactor::detail
