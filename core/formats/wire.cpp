#include "core/formats/validity.hpp"

#include "core/formats/blocks.hpp"

namespace memactor::detail {
namespace {

namespace json = boost::json;

json::array blocks_of(const json::value& content) {
  return content.is_array() ? content.get_array()
                            : json::array(1, json::object{{"type", "text"}, {"text", content}});
}

bool has_response(const json::value& content) {
  return std::ranges::any_of(content.at("parts").as_array(), [](const json::value& block) {
    return value_in_either_case(block, "function_response") != nullptr;
  });
}

bool joins(message_format format, const json::value& earlier, const json::value& later) {
  // Gemini takes a turn without a role for the user's.
  const auto role_of = [](const json::value& turn) {
    const auto role = string_at(turn, "role");
    return role.empty() ? "user" : role;
  };
  if (role_of(earlier) != role_of(later) || role_of(later) == "system") {
    return false;
  }
  // Gemini counts the parts of the turn that answers its calls.
  return rules_of(format).joins_roles &&
         (format != message_format::gemini || has_response(earlier) == has_response(later));
}

} // namespace

std::vector<wire_message> to_wire(message_format format, std::vector<sourced_message> messages) {
  std::vector<wire_message> wire;
  wire.reserve(messages.size());
  for (auto& [parsed, sources] : messages) {
    if (parsed.format == format) {
      drop_empty_parts(parsed);
    }
    // Such a message may carry only settings.
    const bool may_be_empty = format == message_format::anthropic &&
                              parsed.role == message_role::system && parsed.is_verbatim_in(format);
    if (parsed.parts.empty() && !may_be_empty) {
      continue;
    }
    const bool verbatim = parsed.is_verbatim_in(format);
    std::vector<json::value> forms;
    if (verbatim && unwrap_system(parsed.original) == nullptr) {
      forms.push_back(std::move(parsed.original));
    } else {
      forms = render_message(format, parsed);
    }
    for (auto& rendered : forms) {
      if (wire.empty() || !joins(format, wire.back().json, rendered)) {
        wire.push_back({std::move(rendered), sources, verbatim});
        continue;
      }
      auto& earlier = wire.back();
      const auto* field = format == message_format::gemini ? "parts" : "content";
      auto blocks = blocks_of(earlier.json.at(field));
      for (const auto& block : blocks_of(rendered.at(field))) {
        blocks.push_back(block);
      }
      earlier.json.at(field) = std::move(blocks);
      earlier.sources.insert(earlier.sources.end(), sources.begin(), sources.end());
      earlier.verbatim = false;
    }
  }
  return wire;
}

} // namespace memactor::detail
