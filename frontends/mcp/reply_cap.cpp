#include "frontends/mcp/reply_cap.hpp"

#include "frontends/support.hpp"

#include <memactor/tokens.hpp>

namespace memactor::frontend {
namespace {

namespace json = boost::json;

constexpr std::size_t max_reply_bytes = 80'000;
constexpr std::uint64_t max_reply_tokens = 22'000;
constexpr std::size_t longest_clipped_bytes = 32'768;
constexpr std::size_t shortest_clipped_bytes = 512;

bool is_under_cap(const json::value& reply) {
  const auto text = write_json(reply);
  return text.size() <= max_reply_bytes && estimate_tokens(text) <= max_reply_tokens;
}

/// Calls `visit` on a value, and then on all that it still holds.
void visit_values(json::value& value, const std::function<void(json::value&)>& visit) {
  visit(value);
  if (auto* list = value.if_array()) {
    for (auto& element : *list) {
      visit_values(element, visit);
    }
  } else if (auto* object = value.if_object()) {
    for (auto& member : *object) {
      visit_values(member.value(), visit);
    }
  }
}

void clip_texts(json::value& reply, std::size_t max_bytes) {
  visit_values(reply, [&](json::value& value) {
    if (auto* text = value.if_string(); text != nullptr && text->size() > max_bytes) {
      auto end = max_bytes;
      while ((static_cast<unsigned char>((*text)[end]) & 0xC0U) == 0x80U) {
        --end;
      }
      text->resize(end);
      text->append("…");
    }
  });
}

/// Halves the largest list, or else the object with the most members.
void halve_largest(json::value& reply) {
  json::value* largest = nullptr;
  std::size_t most = 0;
  visit_values(reply, [&](json::value& value) {
    // No reply's own objects have this many members, so such a one is a caller's.
    constexpr std::size_t max_own_members = 40;
    const bool can_halve = value.is_array()
                               ? value.get_array().size() > 1
                               : value.is_object() && value.get_object().size() > max_own_members;
    if (const auto bytes = can_halve ? write_json(value).size() : 0; bytes > most) {
      most = bytes;
      largest = &value;
    }
  });
  if (largest == nullptr) {
    throw failure({error_code::too_large, "the reply is too large for a tool, and cannot be cut"});
  }
  if (auto* list = largest->if_array()) {
    list->resize(list->size() / 2);
    return;
  }
  auto& members = largest->get_object();
  members = json::object(members.begin(), members.begin() + members.size() / 2);
}

/// The request's field that sets the size of a page, or nothing.
std::string_view page_field_of(const json::object& schema) {
  const auto& properties = schema.at("properties").as_object();
  if (!properties.contains("cursor")) {
    return "";
  }
  return properties.contains("limit") ? "limit" : "max_tokens";
}

} // namespace

void cut_to_cap(json::value& reply) {
  for (auto max_bytes = longest_clipped_bytes; !is_under_cap(reply); max_bytes /= 2) {
    if (max_bytes >= shortest_clipped_bytes) {
      reply.as_object()["truncated"] = "Texts that end in … are cut; memory_expand reads the rest.";
      clip_texts(reply, max_bytes);
    } else {
      reply.as_object()["truncated"] =
          "Lists and texts that end in … are cut. Ask for fewer; memory_expand reads one whole.";
      halve_largest(reply);
    }
  }
}

json::value run_within_cap(const operation& op, json::object fields,
                           const std::function<json::value(json::object)>& run) {
  auto reply = run(fields);
  if (is_under_cap(reply)) {
    return reply;
  }
  const auto schema = op.request_schema();
  if (op.name == "watch") {
    // Asking again could start from another now. An item's id serves as a cursor.
    auto& items = reply.at("items").as_array();
    while (items.size() > 1 && !is_under_cap(reply)) {
      items.resize(items.size() / 2);
      reply.at("cursor") = items.back().at("id");
    }
  } else if (const auto field = page_field_of(schema); !field.empty()) {
    const auto& given =
        fields[field].is_null() ? schema.at("properties").at(field).at("default") : fields[field];
    const std::uint64_t smallest = field == "limit" ? 5 : 1000;
    auto size = std::min(given.to_number<std::uint64_t>(), 2 * max_reply_tokens);
    while (size > smallest && !is_under_cap(reply)) {
      size = std::max(smallest, size / 2);
      fields[field] = size;
      reply = run(fields);
      reply.as_object()["truncated"] = "The page was made smaller; its cursor leads to the rest.";
    }
  }
  cut_to_cap(reply);
  return reply;
}

} // namespace memactor::frontend
